import { type CheckReport, checkSite } from "../../app/check/check-site.ts";
import type { SiteHeaders } from "../../core/headers.ts";
import { Failure } from "../../core/problem.ts";
import { count } from "../../core/text.ts";
import { printJson, printMessage, printProblems } from "../base/terminal.ts";

interface CheckFlags {
  readonly sample?: number;
  readonly headers?: SiteHeaders;
  readonly strict?: boolean;
  readonly json?: boolean;
}

function summaryOf({ url, pages, pagesChecked, actions, errors, warnings }: CheckReport): string {
  const ofPages = `${pagesChecked < pages ? `${pagesChecked} of ` : ""}${count(pages, "page")}`;
  const extent = pages + actions > 0 ? `${ofPages} and ${count(actions, "action")} at ` : "";
  const found = `${count(errors.length, "error")}, ${count(warnings.length, "warning")}`;
  return `Checked ${extent}${url}: ${errors.length + warnings.length > 0 ? found : "nothing is wrong"}.`;
}

export async function runCheck(url: string, { sample, headers, strict, json }: CheckFlags): Promise<void> {
  try {
    const report = await checkSite(url, { sample, headers });
    const ok = report.errors.length === 0 && !(strict && report.warnings.length > 0);
    if (!ok) process.exitCode = 1;
    const { errors, warnings, pagesChecked, ...rest } = report;
    if (json) return printJson({ ok, report: { ...rest, pages_checked: pagesChecked, warnings }, errors });
    printProblems("warning", report.warnings);
    printProblems("error", report.errors);
    printMessage(summaryOf(report));
  } catch (error) {
    if (!json || !(error instanceof Failure)) throw error;
    printJson({ ok: false, errors: error.problems });
  }
}
