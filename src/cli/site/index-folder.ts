import type { Command } from "commander";
import type { IndexSiteOptions } from "../../app/index-site.ts";
import { Failure } from "../../core/problem.ts";
import { count, oneLine, shorten } from "../../core/text.ts";
import type { TargetName } from "../../format/targets.ts";
import type { Passage } from "../../publisher/convert/common/converter.ts";
import { type IndexReport, indexFolder } from "../../publisher/pipeline/index-folder.ts";
import type { FileNote } from "../../publisher/sources/html-folder/page-collector.ts";
import { tuneEngineForOneBuild } from "../base/engine.ts";
import { printJson, printMessage, printResult, printWarnings } from "../base/terminal.ts";
import { printForms } from "./found-forms.ts";
import { printSearchReport } from "./search-report.ts";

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

interface IndexFlags extends Partial<Omit<IndexSiteOptions, "onProgress">> {
  readonly config?: string;
  readonly explain?: string;
  readonly suggestActions?: boolean;
  readonly target?: TargetName;
  readonly strict?: boolean;
  readonly json?: boolean;
}

/** Indexes a built folder in place, or crawls an address into another folder. */
async function index(
  source: string,
  flags: IndexFlags,
  onProgress: IndexSiteOptions["onProgress"],
  command: Command,
): Promise<IndexReport> {
  const { out, url, config, explain, target, headers, maxPages } = flags;
  if (!/^https?:\/\//i.test(source)) {
    const isForCrawl = out !== undefined || Object.keys(headers ?? {}).length > 0;
    if (isForCrawl)
      command.error("error: --out and --header need an address, such as https://example.com/, in place of the folder");
    return indexFolder({ folder: source, url, config, explain, target, onProgress });
  }
  if (out === undefined) command.error("error: a crawl needs --out <folder>");
  if (url ?? config ?? explain ?? target)
    command.error("error: --url, --config, --explain and --target are for a folder, not for a crawl");
  const { indexSite } = await import("../../app/index-site.ts");
  return indexSite({ url: source, out, headers, maxPages, onProgress });
}

export async function runIndex(
  source: string,
  { strict, json, ...flags }: IndexFlags,
  command: Command,
): Promise<void> {
  tuneEngineForOneBuild();
  let lastPrintedAt = performance.now();
  const onProgress = (done: number, total: number): void => {
    if (json || performance.now() - lastPrintedAt < PROGRESS_EVERY_MS) return;
    lastPrintedAt = performance.now();
    printMessage(`Read ${done} of ${total} pages…`);
  };
  try {
    const { leftOut, ...report } = await index(source, flags, onProgress, command);
    const ok = report.pages.length > 0 && !(strict && report.losses.length > 0);
    if (!ok) process.exitCode = 1;
    if (json) return printJson({ ok, report: { ...report, left_out: leftOut } });
    if (flags.explain !== undefined) printExplanation(report.explanation);
    printWarnings(report.warnings);
    printNotes("Left out", leftOut);
    printNotes("Losses", report.losses);
    printSearchReport(report);
    printForms(report.forms, flags.suggestActions === true);
    if (report.data.length > 0) printMessage(`Published from data/: ${report.data.join(", ")}.`);
    printMessage(
      `Indexed ${count(report.pages.length, "page")}${report.url ? ` for ${report.url}` : ""}, left out ${leftOut.length}, with ${count(report.losses.length, "loss", "losses")}.`,
    );
  } catch (error) {
    if (!json || !(error instanceof Failure)) throw error;
    printJson({ ok: false, errors: error.problems });
  }
}
