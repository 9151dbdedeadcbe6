import { dedent, lineAt } from "../../../core/text.ts";
import { headingsOf, slugOf } from "../../../format/sections.ts";
import { filterLines, joinLines, type Passage, sliceLines } from "./passage.ts";

/** Picks the part of a file that an include names. It returns nothing if the file has no such part. */
export type Part = (file: Passage) => Passage | undefined;

/** The comments with which VitePress, mdBook and MkDocs begin and end a named region. */
const REGION_START = /(?:#\s?region\s+|\bANCHOR:\s*|8<-+\s*\[start:\s*)([\w.-]*\w)/;
const REGION_END = /#\s?endregion\b(?:\s+([\w.-]*\w))?|(?:\bANCHOR_END:\s*|8<-+\s*\[end:\s*)([\w.-]*\w)/;

export function isRegionMarker(line: string): boolean {
  return /\bANCHOR(?:_END)?:|8<-+\s*\[(?:start|end):/.test(line);
}

/** Lines by their numbers in the file, both ends included. An empty number leaves that end open. */
export function lineRange(first: string, last: string): Part {
  return (file) => {
    const isInRange = (line = 0): boolean => line >= Number(first) && (last === "" || line <= Number(last));
    const part = filterLines(file, (_text, index) => isInRange(file.origins[index]?.line));
    return part.text ? part : undefined;
  };
}

/** Several parts, one below the other. */
export function allOf(parts: readonly Part[]): Part {
  return (file) => {
    const picked = parts.flatMap((part) => part(file) ?? []);
    return picked.length === parts.length ? joinLines(picked) : undefined;
  };
}

export function region(name: string): Part {
  return (file) => {
    const lines = file.text.split("\n");
    const start = lines.findIndex((line) => REGION_START.exec(line)?.[1] === name);
    if (start === -1) return undefined;
    let depth = 0;
    for (let index = start + 1; index < lines.length; index++) {
      const line = lines[index] ?? "";
      if (REGION_START.test(line)) depth++;
      const end = REGION_END.exec(line);
      if (!end) continue;
      const endName = end[1] ?? end[2];
      if (endName ? endName === name : depth === 0) return sliceLines(file, start + 1, index);
      depth--;
    }
    return undefined;
  };
}

/** A heading, named by its text or its id, with all that stands under it. */
export function section(name: string): Part {
  return (file) => {
    const headings = headingsOf(file.text);
    const heading = headings.find(({ id, text }) => id === name || slugOf(text) === slugOf(name));
    if (!heading) return undefined;
    const next = headings.find(({ start, level }) => start > heading.start && level <= heading.level);
    return sliceLines(file, lineAt(file.text, heading.start) - 1, next && lineAt(file.text, next.start) - 1);
  };
}

/** The paragraph or list item that ends in Obsidian's `^id`, or the block above an id on a line of its own. */
export function block(id: string): Part {
  return (file) => {
    const lines = file.text.split("\n");
    const marked = lines.findIndex((line) => line.trimEnd().endsWith(`^${id}`));
    if (marked === -1) return undefined;
    const isAlone = lines[marked]?.trim() === `^${id}`;
    const last = isAlone ? lines.findLastIndex((line, index) => index < marked && line.trim() !== "") : marked;
    const isItem = !isAlone && /^\s*(?:[-*+]|\d+[.)])\s/.test(lines[marked] ?? "");
    const isBoundary = (line: string, index: number): boolean => index < last && /^(?:\s*$|#+ )/.test(line);
    const { text, origins } = sliceLines(file, isItem ? last : lines.findLastIndex(isBoundary) + 1, last + 1);
    return { text: dedent(text).replace(/ ?\^[\w-]+\s*$/, ""), origins };
  };
}
