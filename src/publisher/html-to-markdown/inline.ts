import { type ChildNode, type Element, isTag, isText } from "domhandler";
import { oneLine } from "../../core/text.ts";
import { BLOCK_ELEMENTS, isContent } from "../html/elements.ts";
import { descendants, parentElement, textContent } from "../html/tree.ts";
import { codeSpan, escapeInline, linkTarget } from "../markdown/syntax.ts";
import { codeText } from "./code.ts";

/** Turns an address on a page into one that also works from the page's copy. */
export type ResolveUrl = (url: string) => string;

const MARKS = new Map(Object.entries({ strong: "**", b: "**", em: "*", i: "*", del: "~~", s: "~~", strike: "~~" }));
/** These elements often style part of a word. Any other two that touch are probably set apart by CSS. */
const WITHIN_WORDS = new Set(["b", "strong", "i", "em", "u", "mark", "wbr", "ins", "font"]);

/** Puts marks around text, and its outer spaces outside them. */
export function wrap(text: string, before: string, after: string): string {
  const inner = text.trim();
  if (!inner) return text;
  const start = text.indexOf(inner);
  return `${text.slice(0, start)}${before}${inner}${after}${text.slice(start + inner.length)}`;
}

/** Whether two elements need a space between them: `<span>Menu 2</span><span>18.50</span>` must not read 218.50. */
function wouldRunTogether(first: Element, second: Element): boolean {
  if (/^(?:su[bp]|r[bt]|ruby|foyer-)/.test(second.name)) return false;
  const boundary = textContent(first).slice(-1) + textContent(second).charAt(0);
  return WITHIN_WORDS.has(first.name) && WITHIN_WORDS.has(second.name)
    ? /^\p{N}{2}$/u.test(boundary)
    : /^[\p{L}\p{N}\p{Sc}%)][\p{L}\p{N}\p{Sc}]$/u.test(boundary);
}

/**
 * Whether two pieces need a space between them for their marks to work. Markdown ignores a mark that has a letter
 * outside it and punctuation inside, as in `**Note:**this`, and one that touches another of its kind.
 */
function marksClash(before: string, after: string): boolean {
  const last = before.slice(-1);
  const first = after.charAt(0);
  if (last === first) return last === "`" || last === "*" || last === "~";
  if (first === "*" || first === "~")
    return /[^\s\p{P}\p{S}]/u.test(last) && /^(?:\*+(?!\*)|~~)[\p{P}\p{S}]/u.test(after);
  if (last !== "*" && last !== "~") return false;
  return /[^\s\p{P}\p{S}]/u.test(first) && /[\p{P}\p{S}](?:(?<!\*)\*+|~~)$|\\\*{2,}$/u.test(before.slice(-8));
}

/** Whether a star inside `inner` could be read as the end of the stars put around it. */
function wouldMispair(mark: string, inner: string): boolean {
  return (
    mark !== "~~" &&
    inner.includes("*") &&
    /[\p{P}\p{S}](?<!\*|\\)\*+(?!\*)[\p{P}\p{S}]|[^\s\\*]\*+[^\s*].*\*\s*$/u.test(inner.replace(/\\./g, "."))
  );
}

/** Finds the address of a picture or a video. Lazy loaders keep the real one in `data-src`. */
export function mediaSource(element: Element): string | undefined {
  const { name, attribs } = element;
  const parent = parentElement(element);
  const lazy = Object.keys(attribs)
    .filter((attribute) => /^data-(?:[a-z]+-)*(?:src|srcset|original|lazy)$/.test(attribute))
    .sort((first, second) => Number(first.endsWith("set")) - Number(second.endsWith("set")));
  const holder = name === "img" && parent?.name === "picture" ? parent : element;
  const sources = descendants(holder).filter((child) => child.name === "source");
  const firstOfSet = (set: string | undefined): string | undefined => set?.trim().split(/\s|,\s/)[0];
  const candidates = [
    ...lazy
      .map((attribute) => (attribute.endsWith("set") ? firstOfSet(attribs[attribute]) : attribs[attribute]))
      .filter((url) => /[./]/.test(url ?? "")),
    attribs.src,
    firstOfSet(attribs.srcset),
    ...sources.map(
      (source) => source.attribs.src ?? firstOfSet(source.attribs["data-srcset"] ?? source.attribs.srcset),
    ),
  ];
  return candidates.find((url) => url && isRealAddress(url));
}

/** Whether an address leads anywhere, as opposed to running a script or holding data. */
export function isRealAddress(address: string): boolean {
  return !/^\s*(?:javascript|data|about|blob):/i.test(address);
}

function labelOf({ attribs }: Element): string {
  const contact = /^(?:tel|mailto):([^?]+)/i.exec(attribs.href ?? "")?.[1];
  return escapeInline(oneLine(contact ?? attribs.alt ?? attribs["aria-label"] ?? attribs.title ?? ""));
}

function elementText(element: Element, resolve: ResolveUrl, openMarks: string): string {
  const { name, attribs, children } = element;
  switch (name) {
    case "br":
      return "\n";
    case "foyer-inline":
      return textContent(element);
    case "foyer-block":
      return ` ${oneLine(textContent(element))} `;
    case "input":
      return attribs.type === "checkbox" && attribs.disabled !== undefined
        ? `[${attribs.checked === undefined ? " " : "x"}] `
        : "";
    case "img":
    case "video":
    case "audio":
    case "iframe": {
      const source = mediaSource(element);
      if (!source) return name === "iframe" ? "" : labelOf(element);
      return name === "img"
        ? `![${labelOf(element)}](${linkTarget(resolve(source))})`
        : `[${labelOf(element) || name}](${linkTarget(resolve(source))})`;
    }
    case "pre":
      return `\n${textContent(element)
        .split("\n")
        .map((line) => line.trim() && codeSpan(line.trimEnd()))
        .join("\n")}\n`;
    case "code":
    case "kbd":
    case "samp":
    case "tt": {
      const code = codeText(children).replace(/\s*\n\s*/g, " ");
      const span = code.trim() ? code.replace(code.trim(), () => codeSpan(code.trim())) : code;
      // Code cannot hold a link, so a link that fills it goes around it.
      const link = children.length === 1 ? children.find(isTag) : undefined;
      const href = link?.name === "a" ? link.attribs.href : undefined;
      return href && !openMarks.includes(" [ ") ? wrap(span, "[", `](${linkTarget(resolve(href))})`) : span;
    }
  }
  // Markdown cannot nest a mark inside the same mark, or a link inside a link.
  const mark = name === "a" && attribs.href && isRealAddress(attribs.href) ? "[" : MARKS.get(name);
  const isNew = mark !== undefined && !openMarks.includes(` ${mark} `);
  const inner = inlineText(children, resolve, isNew ? `${openMarks} ${mark} ` : openMarks);
  if (isNew && mark === "[")
    return wrap(
      (inner.trim() ? inner : labelOf(element)).replaceAll("\n", " "),
      "[",
      `](${linkTarget(resolve(attribs.href ?? ""))})`,
    );
  if (isNew)
    return inner
      .split("\n")
      .map((line) => (wouldMispair(mark, line) ? wrap(line, `<${name}>`, `</${name}>`) : wrap(line, mark, mark)))
      .join("\n");
  if (name === "sup" || name === "sub") return wrap(inner, `<${name}>`, `</${name}>`);
  if (name === "rt") return wrap(inner, "(", ")");
  if (name === "q") return wrap(inner, "“", "”");
  if (name === "td" || name === "th") return ` ${inner} `;
  return BLOCK_ELEMENTS.has(name) ? `\n${inner}\n` : inner;
}

function plainText(written: string): string {
  const text = written.replace(/[\t\n\f][ \t\n\f]*| [ \t\n\f]+/g, " ");
  // Most text has nothing to escape, and this is much quicker to tell.
  return /[^a-zA-Z\d ,.:;'"()/=+-]/.test(text) ? escapeInline(text) : text;
}

/** Writes nodes as inline Markdown, with a newline for each break. `openMarks` lists the marks around them. */
export function inlineText(nodes: readonly ChildNode[], resolve: ResolveUrl, openMarks = ""): string {
  let text = "";
  let before = "";
  let previous: ChildNode | undefined;
  for (const node of nodes) {
    let piece = "";
    if (isText(node)) piece = plainText(node.data);
    else if (isContent(node)) piece = elementText(node, resolve, openMarks);
    if (!piece) continue;
    // An exclamation mark just before a link would make it an image.
    if (piece[0] === "[" && before.endsWith("!")) text = `${text.slice(0, -1)}\\!`;
    const runsTogether = previous && isTag(previous) && isTag(node) && wouldRunTogether(previous, node);
    text += runsTogether || marksClash(before, piece) ? ` ${piece}` : piece;
    before = piece;
    previous = node;
  }
  return text;
}
