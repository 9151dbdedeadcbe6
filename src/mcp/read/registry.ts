import type { JsonObject } from "../../core/json.ts";
import { errorCode, Failure, messageOf } from "../../core/problem.ts";
import { shorten } from "../../core/text.ts";
import type { ToolResult } from "../../core/tool.ts";
import { SiteView } from "../../reader/site-view.ts";
import type { FileSource } from "../../reader/source.ts";
import { listEntries, listMedia, readData, siteInfo } from "./content-tools.ts";
import { listPages, readPage } from "./page-tools.ts";
import { search } from "./search-tool.ts";
import type { ReadTool, ToolContext } from "./tool.ts";

export const DEFAULT_RESULT_KB = 24;
/** Room kept for the notes and wrapping around a result. */
export const NOTE_BYTES = 300;

/** The tools that read a site, in the order that clients list them. */
export const READ_TOOLS: readonly ReadTool[] = [
  siteInfo,
  listPages,
  readPage,
  search,
  listEntries,
  readData,
  listMedia,
];

/** Turns a `Failure` or a system error into a result for the agent. Anything else is a bug, and is thrown again. */
export function errorResult(error: unknown, budget: number): ToolResult {
  if (!(error instanceof Failure) && !errorCode(error)) throw error;
  return { isError: true, text: shorten(messageOf(error), budget / 2) };
}

/** Runs a read tool against the source's current files, and adds the source's own notes to the result. */
export function callReadTool(
  tool: ReadTool,
  input: JsonObject,
  source: FileSource,
  options: Omit<ToolContext, "site">,
): Promise<ToolResult> {
  return source.use(async (files) => {
    const site = new SiteView(files, source.location);
    const budget = Math.max(options.budget / 2, options.budget - files.notes.join().length);
    const result = await tool.call(input, { ...options, site, budget }).catch((error) => errorResult(error, budget));
    return { ...result, notes: [...(result.notes ?? []), ...files.notes] };
  });
}
