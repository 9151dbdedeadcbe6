import { MAX_FILE_BYTES } from "../../format/limits.ts";
import { BuildCache } from "../base/cache.ts";
import type { Config } from "../config/load.ts";
import { warnOfUnusedKeys } from "../config/optional-keys.ts";
import type { EmitContext } from "../emit/common/emitter.ts";
import { type SearchReport, searchDocuments } from "../emit/common/search-documents.ts";
import { EMITTERS } from "../emit/emitters.ts";
import type { Findings } from "../site/findings.ts";
import type { Output, OutputFile } from "../site/output-file.ts";
import type { LoadedSite, Source } from "../sources/common/source.ts";
import { ThreadPool } from "../threads/pool.ts";

export interface PublishOptions {
  readonly config: Config;
  readonly findings: Findings;
  readonly output: Output;
  readonly cache?: BuildCache;
  readonly includeDrafts?: boolean;
  /** Makes only the files that Foyer's own reader needs, and so no HTML. */
  readonly readerOnly?: boolean;
}

/** Loads a site from a source, and runs the emitters on it. Every command that publishes goes through here. */
export async function publish<Input, Loaded extends LoadedSite>(
  source: Source<Input, Loaded>,
  input: Input,
  options: PublishOptions,
): Promise<Loaded & { readonly search: SearchReport }> {
  const { config, findings, output, cache = BuildCache.NONE, includeDrafts = false, readerOnly = false } = options;
  warnOfUnusedKeys(config, source.configKeys, source.command, findings);
  const threads = new ThreadPool();
  try {
    const htmlOutput = readerOnly ? undefined : output;
    const loaded = await source.load(input, { config, findings, threads, includeDrafts, htmlOutput });
    const context = { site: loaded.site, visitors: loaded.visitors, config, findings, cache, threads };
    await emitAll(context, output, readerOnly);
    return { ...loaded, search: (await searchDocuments(context)).report };
  } finally {
    await threads.stop();
  }
}

async function emitAll(context: EmitContext, output: Output, readerOnly: boolean): Promise<void> {
  const agentOutput: Output = (file) => {
    warnIfTooLarge(file, context.findings);
    output(file);
  };
  for (const emitter of EMITTERS) {
    if (readerOnly && emitter.audience !== "foyer") continue;
    await emitter.emit(context, emitter.audience === "visitors" ? output : agentOutput);
  }
}

function warnIfTooLarge(file: OutputFile, findings: Findings): void {
  // A UTF-16 unit takes at most three bytes, so most files need no counting.
  if (!("text" in file) || file.text.length * 3 <= MAX_FILE_BYTES) return;
  if (Buffer.byteLength(file.text) <= MAX_FILE_BYTES) return;
  const message = `${file.path} is larger than 16 MB, so readers will refuse it.`;
  findings.warn({ code: "file_too_large", message, hint: "Split its source into several." });
}
