// Finds fenced code in Markdown without a parser, so that an example is never taken for a heading or a link.

/** It captures what stands before the fence, which is an indent or list markers, and the fence itself. */
const OPENING_FENCE = /^((?:[ \t]|(?:[-*+]|\d{1,9}[.)])[ \t])*)(`{3,}(?=[^`]*$)|~{3,})/;

const closingPatterns = new Map<string, RegExp>();

export function lineEnd(text: string, from: number): number {
  const end = text.indexOf("\n", from);
  return end === -1 ? text.length : end;
}

/** Matches a fence's closing line, or the line break before a line that ends the list item around it. */
function closingPattern(indent: string, fence: string): RegExp {
  const isInList = indent.length > 3 || /[^ ]/.test(indent);
  const closingLine = `\\n[ \\t]{0,${indent.length + 3}}${fence}+[^\\S\\n]*(?![^\\n])`;
  const source = isInList ? `(?=\\n\\S)|${closingLine}` : closingLine;
  if (closingPatterns.size > 100) closingPatterns.clear();
  const pattern = closingPatterns.get(source) ?? new RegExp(source, "g");
  closingPatterns.set(source, pattern);
  return pattern;
}

/** If `line`, which ends at the offset `end`, opens fenced code, returns the offset at which that code ends. */
export function fencedCodeEnd(markdown: string, line: string, end: number): number | undefined {
  const [, indent = "", fence] = OPENING_FENCE.exec(line) ?? [];
  if (!fence) return undefined;
  const closing = closingPattern(indent, fence);
  closing.lastIndex = end;
  return closing.test(markdown) ? lineEnd(markdown, closing.lastIndex) : markdown.length;
}

/** Replaces fenced code with spaces. All other text keeps its offset. */
export function blankFencedCode(markdown: string): string {
  let result = "";
  let start = 0;
  while (start < markdown.length) {
    const end = lineEnd(markdown, start);
    const codeEnd = fencedCodeEnd(markdown, markdown.slice(start, end), end);
    const next = (codeEnd ?? end) + 1;
    const part = markdown.slice(start, next);
    result += codeEnd === undefined ? part : part.replace(/.+/g, (line) => " ".repeat(line.length));
    start = next;
  }
  return result;
}
