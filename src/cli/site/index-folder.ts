import { Failure } from "../../core/problem.ts";
import { count } from "../../core/text.ts";
import { indexFolder } from "../../publisher/pipeline/index-folder.ts";
import type { FileNote } from "../../publisher/sources/html-folder/page-collector.ts";
import { printJson, printMessage, printWarnings } from "../base/terminal.ts";

const NOTES_SHOWN = 20;
const PROGRESS_EVERY_MS = 2000;

function printNotes(title: string, notes: readonly FileNote[]): void {
  if (notes.length === 0) return;
  printMessage(`${title}:`);
  for (const { file, reason } of notes.slice(0, NOTES_SHOWN)) printMessage(`  ${file}: ${reason}`);
  if (notes.length > NOTES_SHOWN) printMessage(`  … and ${notes.length - NOTES_SHOWN} more. --json lists them all.`);
}

export async function runIndex(
  folder: string,
  { strict, json, ...flags }: { url?: string; config?: string; strict?: boolean; json?: boolean },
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
    printWarnings(report.warnings);
    printNotes("Left out", leftOut);
    printNotes("Losses", report.losses);
    if (report.data.length > 0) printMessage(`Published from data/: ${report.data.join(", ")}.`);
    printMessage(
      `Indexed ${count(report.pages.length, "page")}${report.url ? ` for ${report.url}` : ""}, left out ${leftOut.length}, with ${count(report.losses.length, "loss", "losses")}.`,
    );
  } catch (error) {
    if (!json || !(error instanceof Failure)) throw error;
    printJson({ ok: false, errors: error.problems });
  }
}
