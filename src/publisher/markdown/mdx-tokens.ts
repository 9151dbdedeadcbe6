import { CODE_ELEMENT } from "./code-element.ts";

const NAME = String.raw`[A-Z]\w*`;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;

/** The patterns are tried in this order. A match of a `literal` one is skipped, so nothing inside it is a token. */
const PATTERNS = {
  literalFence: String.raw`^[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(?<fence>\x60{3,}(?=[^\x60\n]*$)|~{3,})[^]*?(?:\n[ \t>]*\k<fence>[\x60~]*[ \t]*$|(?![^]))`,
  literalSpan: String.raw`(?<ticks>\x60+)(?!\x60)(?:[^\n]|\n(?![ \t]*\n))*?(?<!\x60)\k<ticks>(?!\x60)|\x60+`,
  literal: String.raw`\\[^\n]|<!--[^]*?(?:-->|(?![^]))|^<(?<raw>style|script)[\s>][^]*?(?:</\k<raw>>|(?![^]))|\{#[^\s{}]+\}(?=[ \t]*$)`,
  code: CODE_ELEMENT,
  element: String.raw`^<mira-(?:action|search|frame)\b[^<>\n]*/>(?=[ \t]*\n[^\s<])`,
  comment: String.raw`\{\s*/\*[^]*?\*/\s*\}`,
  import: String.raw`^import[ \xa0](?:\{[^{}]*\}[^\n]*|[^\n]*["'];?[ \t]*$)`,
  export: "^export (?=const |let |var |function |default |class |async |[{*])",
  close: String.raw`</${NAME}\s*>`,
  open: String.raw`<${NAME}(?=[\s/>])`,
  brace: String.raw`\{`,
};

export const CODE_IN_MDX = new RegExp(`${PATTERNS.literalFence}|${PATTERNS.literalSpan}`, "gm");

export type TokenKind = Exclude<keyof typeof PATTERNS, `literal${string}`>;

export interface Token {
  readonly kind: TokenKind;
  readonly start: number;
  readonly end: number;
}

const ANY_TOKEN = new RegExp(
  Object.entries(PATTERNS)
    .map(([kind, source]) => `(?<${kind}>${source})`)
    .join("|"),
  "gm",
);
const KINDS = Object.keys(PATTERNS).filter((kind): kind is TokenKind => !kind.startsWith("literal"));

/** Finds the next thing in an MDX text that is not Markdown. */
export function nextToken(text: string, from: number): Token | undefined {
  ANY_TOKEN.lastIndex = from;
  for (let match = ANY_TOKEN.exec(text); match; match = ANY_TOKEN.exec(text)) {
    const { groups = {}, index } = match;
    const kind = KINDS.find((name) => groups[name] !== undefined);
    if (kind) return { kind, start: index, end: ANY_TOKEN.lastIndex };
  }
  return undefined;
}

/** Where the braces that open at `start` close. */
export function bracesEnd(text: string, start: number): number | undefined {
  const parts = new RegExp(`${QUOTED}|[{}]`, "g");
  parts.lastIndex = start;
  let depth = 0;
  for (let part = parts.exec(text); part; part = parts.exec(text)) {
    if (part[0] === "{") depth++;
    if (part[0] === "}") depth--;
    if (depth === 0) return parts.lastIndex;
  }
  return undefined;
}
