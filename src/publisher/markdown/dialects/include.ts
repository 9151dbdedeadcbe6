import { posix } from "node:path";
import { dedent, mention } from "../../../core/text.ts";
import { codeBlock } from "../syntax.ts";
import type { DialectContext, Rewritten, Use } from "./dialect.ts";
import { isRegionMarker, type Part } from "./parts.ts";
import { filterLines, type Passage, passageOfFile, withoutOuterBlankLines } from "./passage.ts";

// Follows an include, whichever syntax it was written in.

/** The limits for one page. Without them, a few files that each include the next twice would fill the memory. */
export const MAX_INCLUDES = 1000;
export const MAX_INCLUDED_CHARACTERS = 16_000_000;

export interface Include {
  /** The path as written. */
  readonly path: string;
  /** The files that it may mean. The first that exists is taken. */
  readonly candidates: readonly string[];
  /** Default: the whole file. */
  readonly part?: Part;
}

/** An include that cannot be followed leaves nothing behind, since its path may name something private. */
export const NOTHING: Rewritten = { markdown: "" };

/** Lists the files that a path may mean: from the file's own folder, and then from each folder above. */
export function fromHereUpwards(path: string, file: string, subfolder = "."): string[] {
  const folders = posix.dirname(file).split("/");
  const above = folders.map((_name, index) => folders.slice(0, folders.length - index).join("/"));
  return [...new Set([...above, "."].map((folder) => posix.join(folder, subfolder, path)))];
}

/** A path from the file's folder. `@/`, `~/` and `/` mean the generator's source folder, which is at or above that. */
export function fromHere(path: string, file: string): string[] {
  const rooted = /^[@~]?\/(.*)/.exec(path)?.[1];
  return rooted === undefined ? [posix.join(posix.dirname(file), path)] : fromHereUpwards(rooted, file).reverse();
}

/** Reads what an include names, or warns of why it cannot. `key` tells this part of this file from all others. */
export function readIncluded(
  { path, candidates, part }: Include,
  { origin }: Use,
  { site, budget, includeChain, warn }: DialectContext,
): { passage: Passage; key: string } | undefined {
  const refuse = (reason: string, hint: string): undefined => {
    const message = `${mention(path)} is not included, because ${reason}.`;
    warn({ code: "broken_include", ...origin, message, hint });
  };
  const file = candidates.find((candidate) => site.readIncludable(candidate));
  const found = file === undefined ? undefined : site.readIncludable(file);
  if (file === undefined || !found) return refuse("it does not exist", "Correct the path, or add the file.");
  if ("refusal" in found) return refuse(found.refusal, found.hint);

  budget.includes--;
  budget.characters -= found.text.length;
  if (budget.includes < 0 || budget.characters < 0) return refuse("the page includes too much", "Split the page.");

  const whole = passageOfFile(found.text, { file, line: found.firstLine });
  const picked = part ? part(whole) : whole;
  if (!picked) return refuse("it has no such part", "Correct the name of the part, or its line numbers.");
  const key = part ? `${file}:${picked.origins[0]?.line}-${picked.origins.at(-1)?.line}` : file;
  if (includeChain.includes(key)) return refuse("it would include itself", "Remove one include of the cycle.");
  return { passage: withoutOuterBlankLines(filterLines(picked, (line) => !isRegionMarker(line))), key };
}

export function includeAsMarkdown(include: Include, use: Use, context: DialectContext): Passage | undefined {
  const included = readIncluded(include, use, context);
  return included && context.rewriteInner(included.passage, included.key);
}

/** Puts the included text in the place of the use. */
export function includeInPlace(include: Include, use: Use, context: DialectContext): Rewritten {
  return { markdown: includeAsMarkdown(include, use, context) ?? "" };
}

export function includeAsCode(include: Include, use: Use, context: DialectContext, language?: string): Rewritten {
  const included = readIncluded(include, use, context);
  if (!included) return NOTHING;
  const code = dedent(included.passage.text);
  return { markdown: codeBlock(code, language || posix.extname(include.path).slice(1)), isBlock: true };
}

/**
 * Fills a fence whose line stands for a source file, which is how mdBook and MkDocs show listings. A fence that may be
 * an example of the syntax stays as it is: one with no language or that of a template, and one that names Markdown.
 */
export function includeInFence(include: Include, use: Use, context: DialectContext): Rewritten | undefined {
  const before = use.text.slice(0, use.start);
  const fenceStart = Math.max(before.lastIndexOf("```"), before.lastIndexOf("~~~"));
  const [, fence = "", language] = /^(...)[ \t{.]*([\w+#-]*)/.exec(use.text.slice(fenceStart, fenceStart + 80)) ?? [];
  if (fenceStart === -1 || !language || /^(?:mdx?|markdown|hbs|handlebars|liquid)$/i.test(language)) return undefined;
  if (/\.(?:mdx?|markdown)$/i.test(include.path)) return undefined;
  const listing = readIncluded(include, use, context)?.passage.text;
  if (listing === undefined) return undefined;
  if (!listing.split("\n").some((line) => line.trimStart().startsWith(fence))) return { markdown: listing };
  const message = `${mention(include.path)} is not included, because it has a fence that would end this one.`;
  context.warn({ code: "broken_include", ...use.origin, message, hint: "Use the other kind of fence here." });
  return undefined;
}
