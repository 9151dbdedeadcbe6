import { relative } from "node:path";
import { describeProblem, Failure } from "../../core/problem.ts";
import { count } from "../../core/text.ts";
import { type BuildOptions, type BuildReport, build } from "../../publisher/pipeline/build.ts";
import { BuildFailure } from "../../publisher/pipeline/compile.ts";
import { limitHeapGrowth, tuneEngineForOneBuild } from "../base/engine.ts";
import { printJson, printMessage, printProblems, printWarnings } from "../base/terminal.ts";
import { printSearchReport } from "./search-report.ts";

function printReport(
  { outDir, pages, actions, warnings, leftOut, folded, setAside }: BuildReport,
  milliseconds: number,
): void {
  printWarnings(warnings);
  for (const { file, problems } of leftOut) {
    printProblems(
      "left out",
      problems.map((problem) =>
        problem.file === file ? problem : { ...problem, message: `${problem.message} (in ${file})` },
      ),
    );
  }
  printSearchReport({ folded, setAside });
  let built = count(pages.length, "page");
  if (actions.length > 0) built += ` and ${count(actions.length, "action")}`;
  const remarks: string[] = [];
  if (warnings.length > 0) remarks.push(count(warnings.length, "warning"));
  if (leftOut.length > 0) remarks.push(`${count(leftOut.length, "file")} left out`);
  const ending = remarks.length > 0 ? `, with ${remarks.join(" and ")}` : "";
  const relativeDir = relative(".", outDir);
  const shownDir = relativeDir.startsWith("..") ? outDir : relativeDir;
  printMessage(`Built ${built} into ${shownDir} in ${milliseconds} ms${ending}.`);
}

export async function runBuild({ json, ...options }: BuildOptions & { json?: boolean }): Promise<void> {
  tuneEngineForOneBuild();
  limitHeapGrowth();
  const started = performance.now();
  try {
    const report = await build(options);
    const milliseconds = Math.round(performance.now() - started);
    if (!json) return printReport(report, milliseconds);
    const { outDir, leftOut, ...rest } = report;
    printJson({
      ok: true,
      report: {
        out_dir: outDir,
        ...rest,
        left_out: leftOut.map(({ file, problems }) => ({
          file,
          reason: problems.map(describeProblem).join(" "),
          problems,
        })),
        duration_ms: milliseconds,
      },
    });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    process.exitCode = 1;
    const warnings = error instanceof BuildFailure ? error.warnings : [];
    if (json) return printJson({ ok: false, errors: error.problems, warnings });
    printWarnings(warnings);
    printProblems("error", error.problems);
    printMessage(`The build failed with ${count(error.problems.length, "error")}, and wrote nothing.`);
  }
}
