import { Failure } from "../../core/problem.ts";
import { lineAt } from "../../core/text.ts";
import { blankFencedCode } from "../../format/fences.ts";
import type { SourceDocument } from "../input/front-matter.ts";
import { checkFitsInMemory } from "../input/memory.ts";

/** The parser's time grows with the square of the depth. */
const MAX_DEPTH = 512;
const MARKER = String.raw`(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])`;
/** One level is the marker of a quote or a list item, or the indent that stands for an item above. */
const TOO_DEEP = new RegExp(String.raw`^(?: ?${MARKER}| {2}| ?\t){${MAX_DEPTH}}[ \t]*${MARKER}`, "m");

/** A shorter text fits any heap that a build can run in. */
const LONG_TEXT_LENGTH = 100_000;
/** Measured bytes of heap for each character, and for each mark that can begin a node of the tree. */
const MEMORY = { character: 8, minorMark: 100, majorMark: 900 };
const MINOR_MARK = /[\n*_`|]/g;
const MAJOR_MARK = /[[<]|^[ \t]*[#>=]/gm;

function countOf(pattern: RegExp, text: string): number {
  let count = 0;
  while (pattern.test(text)) count++;
  return count;
}

function checkDepth({ file, body, bodyLine }: SourceDocument): void {
  const offset = TOO_DEEP.test(body) ? blankFencedCode(body).search(TOO_DEEP) : -1;
  if (offset === -1) return;
  throw new Failure({
    code: "markdown_too_deep",
    file,
    line: bodyLine + lineAt(body, offset) - 1,
    message: `Quotes and lists nest over ${MAX_DEPTH} deep.`,
    hint: "If this line is meant as it stands, put it in a code block.",
  });
}

function memoryNeededFor(text: string): number {
  const prose = blankFencedCode(text);
  const forMarks = countOf(MINOR_MARK, prose) * MEMORY.minorMark + countOf(MAJOR_MARK, prose) * MEMORY.majorMark;
  return text.length * MEMORY.character + forMarks;
}

/** Refuses, before it is parsed, a text that would take minutes or exhaust the heap. */
export function checkMarkdownLimits(document: SourceDocument): void {
  checkDepth(document);
  if (document.body.length > LONG_TEXT_LENGTH) checkFitsInMemory(document.file, memoryNeededFor(document.body));
}
