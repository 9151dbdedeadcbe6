import { Failure } from "../../core/problem.ts";
import { count, oneLine, shorten } from "../../core/text.ts";
import type { Passage } from "../../publisher/convert/common/converter.ts";
import { indexFolder } from "../../publisher/pipeline/index-folder.ts";
import type { FileNote } from "../../publisher/sources/html-folder/page-collector.ts";
import { printJson, printMessage, printResult, printWarnings } from "../base/terminal.ts";
import { printFolded } from "./folded.ts";

const NOTES_SHOWN = 20;
const FILES_SHOWN = 3;
const PROGRESS_EVERY_MS = 2000;

const DESTINATIONS: Readonly<Record<Passage["destination"], string>> = {
  copy: "copy",
  site_wide: "site-wide",
  navigation: "navigation",
  hidden: "hidden",
  excluded: "excluded",
  lost: "LOST",
};

/** A site's template can give every page the same note, so files with one reason share a line. */
function printNotes(title: string, notes: readonly FileNote[]): void {
  if (notes.length === 0) return;
  const filesByReason = new Map<string, string[]>();
  for (const { file, reason } of notes) {
    const files = filesByReason.get(reason) ?? [];
    files.push(file);
    filesByReason.set(reason, files);
  }
  printMessage(`${title}:`);
  for (const [reason, files] of [...filesByReason].slice(0, NOTES_SHOWN)) {
    const others = files.length > FILES_SHOWN ? ` and ${files.length - FILES_SHOWN} more` : "";
    printMessage(`  ${files.slice(0, FILES_SHOWN).join(", ")}${others}: ${reason}`);
  }
  if (filesByReason.size > NOTES_SHOWN)
    printMessage(`  … and ${filesByReason.size - NOTES_SHOWN} more. --json lists them all.`);
}

function printExplanation(passages: readonly Passage[] | undefined): void {
  if (!passages) printMessage("That page has no passages to explain. If it was left out, the reason is below.");
  for (const { destination, reason, text } of passages ?? [])
    printResult(`${DESTINATIONS[destination].padEnd(10)} ${shorten(oneLine(text), 200)}\n${" ".repeat(11)}(${reason})`);
}

export async function runIndex(
  folder: string,
  { strict, json, ...flags }: { url?: string; config?: string; explain?: string; strict?: boolean; json?: boolean },
): Promise<void> {
  let lastPrintedAt = performance.now();
  const onProgress = (done: number, total: number): void => {
    if (json || performance.now() - lastPrintedAt < PROGRESS_EVERY_MS) return;
    lastPrintedAt = performance.now();
    printMessage(`Read ${done} of ${total} pages…`);
  };
  try {
    const { leftOut, ...report } = await indexFolder({ folder, onProgress, ...flags });
    const ok = report.pages.length > 0 && !(strict && report.losses.length > 0);
    if (!ok) process.exitCode = 1;
    if (json) return printJson({ ok, report: { ...report, left_out: leftOut } });
    if (flags.explain !== undefined) printExplanation(report.explanation);
    printWarnings(report.warnings);
    printNotes("Left out", leftOut);
    printNotes("Losses", report.losses);
    printFolded(report.folded);
    if (report.data.length > 0) printMessage(`Published from data/: ${report.data.join(", ")}.`);
    printMessage(
      `Indexed ${count(report.pages.length, "page")}${report.url ? ` for ${report.url}` : ""}, left out ${leftOut.length}, with ${count(report.losses.length, "loss", "losses")}.`,
    );
  } catch (error) {
    if (!json || !(error instanceof Failure)) throw error;
    printJson({ ok: false, errors: error.problems });
  }
}
