import { type ChildNode, type Element, isTag, isText, type ParentNode } from "domhandler";
import { DomUtils, parseDocument } from "htmlparser2";
import { Failure } from "../../core/problem.ts";
import { oneLine } from "../../core/text.ts";
import { HeadingIds } from "../../format/sections.ts";
import { codeBlock, codeSpan, escapeInline, escapeLineStarts, hang, linkTarget } from "../markdown/syntax.ts";
import { BLOCK_ELEMENTS, childElements, isUnseen } from "./elements.ts";

/** Controls and site furniture: seen, but not what the page says. */
const NOT_CONTENT = new Set(["nav", "svg", "button", "form", "footer", "dialog", "select", "textarea", "noscript"]);
const MARKS: Record<string, string> = { strong: "**", b: "**", em: "*", i: "*", del: "~~", s: "~~" };
/** Elements that style part of a word. Any two others that touch are laid out apart. */
const WITHIN_WORDS = new Set(["b", "strong", "i", "em", "u", "mark", "sub", "sup", "wbr", "ins", "br"]);
const MAX_DEPTH = 256;

function isContent(node: ChildNode): node is Element {
  return (
    isTag(node) &&
    !NOT_CONTENT.has(node.name) &&
    !isUnseen(node.name, node.attribs) &&
    node.attribs["aria-hidden"] !== "true"
  );
}

function holdsBlocks(node: ChildNode): boolean {
  return isContent(node) && (BLOCK_ELEMENTS.has(node.name) || node.children.some(holdsBlocks));
}

function nestsTooDeep(node: ParentNode, depth: number): boolean {
  return depth > MAX_DEPTH || node.children.some((child) => isTag(child) && nestsTooDeep(child, depth + 1));
}

function codeOf(node: ChildNode): string {
  if (isText(node)) return node.data;
  if (!isContent(node)) return "";
  return node.name === "br" ? "\n" : node.children.map(codeOf).join("");
}

/** Puts marks around text, and its outer spaces outside them. */
function wrap(text: string, before: string, after: string): string {
  const inner = text.trim();
  return inner ? text.replace(inner, () => `${before}${inner}${after}`) : text;
}

class Converter {
  readonly #ids = new HeadingIds();
  readonly #resolve: (url: string) => string;

  constructor(resolve: (url: string) => string) {
    this.#resolve = resolve;
  }

  blocks(nodes: readonly ChildNode[]): string[] {
    const blocks: string[][] = [];
    let run: ChildNode[] = [];
    const endParagraph = (): void => {
      const text = this.#inline(run)
        .replace(/ {2,}/g, " ")
        .replace(/ ?\n ?/g, "\n")
        .trim();
      blocks.push(text.split(/\n{2,}/).map((lines) => escapeLineStarts(lines).replaceAll("\n", "\\\n")));
      run = [];
    };
    for (const node of nodes) {
      if (isTag(node) && holdsBlocks(node)) {
        endParagraph();
        blocks.push(this.#block(node));
      } else run.push(node);
    }
    endParagraph();
    return blocks.flat().filter(Boolean);
  }

  #block(element: Element): string[] {
    const { name, children } = element;
    if (/^h[1-6]$/.test(name)) return [this.#heading(element)];
    switch (name) {
      case "ul":
      case "ol":
      case "menu":
        return [this.#list(element)];
      case "table":
        return this.#table(element);
      case "pre":
        return [this.#code(element)];
      case "hr":
        return ["***"];
      case "blockquote":
        return [
          this.blocks(children)
            .join("\n\n")
            .replace(/^(?=.)/gm, "> ")
            .replace(/\n(?=\n)/g, "\n>"),
        ];
      case "dt":
      case "summary":
        return [wrap(this.#line(children), "**", "**")];
      case "a":
        return this.#linkedBlocks(element);
      default:
        return this.blocks(children);
    }
  }

  #heading({ name, attribs, children }: Element): string {
    const text = this.#line(children).replace(/ (#+)$/, " \\$1");
    if (!text) return "";
    const derived = this.#ids.peek(text);
    const own = attribs.id && /^[^\s{}]+$/.test(attribs.id) ? attribs.id : undefined;
    // Without an id of its own, a heading is known by its words and not by the address of a link in it.
    const id = this.#ids.take(own ?? this.#ids.peek(children.map(codeOf).join(" ")));
    return `${"#".repeat(Number(name[1]))} ${text}${id === derived ? "" : ` {#${id}}`}`;
  }

  #list({ name, attribs, children }: Element): string {
    const first = /^\d{1,8}$/.test(attribs.start ?? "") ? Number(attribs.start) : 1;
    const items = children.map((child) => this.blocks([child])).filter((blocks) => blocks.length > 0);
    const bodies = items.map((blocks) =>
      blocks.reduce((body, block) => `${body}${/^(?:-|1\.) /.test(block) ? "\n" : "\n\n"}${block}`),
    );
    return bodies.map((body, index) => hang(name === "ol" ? `${first + index}. ` : "- ", body)).join("\n");
  }

  #table(table: Element): string[] {
    const groups = childElements(table, "thead", "tbody", "tfoot", "tr").filter(isContent);
    const rows = groups
      .flatMap((group) => (group.name === "tr" ? [group] : childElements(group, "tr")))
      .filter(isContent);
    const grid: string[][] = rows.map(() => []);
    for (const [y, row] of rows.entries()) {
      let x = 0;
      for (const cell of childElements(row, "th", "td").filter(isContent)) {
        const text = this.#line(cell.children).replaceAll("|", "\\|");
        const span = (key: string): number =>
          Math.min(Math.max(Number.parseInt(cell.attribs[key] ?? "", 10) || 1, 1), 100);
        while (grid[y]?.[x] !== undefined) x++;
        // Markdown has no spans, so a spanning cell is repeated in each row that it belongs to.
        for (const line of grid.slice(y, y + span("rowspan"))) {
          for (let step = 0; step < span("colspan"); step++) line[x + step] = step === 0 ? text : "";
        }
      }
    }
    const captions = childElements(table, "caption").flatMap((caption) => this.blocks(caption.children));
    const width = grid.reduce((widest, line) => Math.max(widest, line.length), 0);
    if (width === 0) return captions;
    const hasHeader = rows[0] && (childElements(rows[0], "td").length === 0 || groups[0]?.name === "thead");
    const lines = [hasHeader ? (grid.shift() ?? []) : [], Array<string>(width).fill("---"), ...grid];
    return [
      ...captions,
      lines.map((line) => `| ${Array.from({ length: width }, (_, x) => line[x] ?? "").join(" | ")} |`).join("\n"),
    ];
  }

  #code(pre: Element): string {
    const marked = [pre, ...childElements(pre, "code")].map(
      ({ attribs }) => attribs["data-lang"] ?? /\blang(?:uage)?-(\S+)/.exec(attribs.class ?? "")?.[1],
    );
    const code = pre.children
      .map(codeOf)
      .join("")
      .replace(/^\n|\n$/g, "");
    return code.trim() ? codeBlock(code, marked.find(Boolean)?.replace(/[\s`]/g, "") ?? "") : "";
  }

  /** A card: Markdown cannot link blocks, so the link goes on the first line of plain words. */
  #linkedBlocks({ attribs, children }: Element): string[] {
    const blocks = this.blocks(children);
    if (!attribs.href) return blocks;
    const target = linkTarget(this.#resolve(attribs.href));
    const index = blocks.findIndex((block) => !/\n|\]\(|^[->|] /.test(block));
    const [, marks = "", label = "", id] = /^(#+ )?(.*?)( \{#\S+\})?$/.exec(blocks[index] ?? "") ?? [];
    if (!label) return [...blocks, `[${escapeInline(attribs.href)}](${target})`];
    return blocks.with(index, `${marks}[${label}](${target})${id ?? (marks && ` {#${new HeadingIds().peek(label)}}`)}`);
  }

  #line(nodes: readonly ChildNode[]): string {
    return oneLine(this.#inline(nodes));
  }

  #inline(nodes: readonly ChildNode[]): string {
    let text = "";
    let previous: ChildNode | undefined;
    for (const node of nodes) {
      const piece = isText(node)
        ? escapeInline(node.data.replace(/[ \t\n\f\r]+/g, " "))
        : isContent(node)
          ? this.#element(node)
          : "";
      if (!piece) continue;
      const apart =
        previous && isTag(previous) && isTag(node) && !(WITHIN_WORDS.has(previous.name) && WITHIN_WORDS.has(node.name));
      if (piece.startsWith("[") && text.endsWith("!")) text = `${text.slice(0, -1)}\\!`;
      text += apart && !(isTag(node) && /^su[bp]$/.test(node.name)) ? ` ${piece}` : piece;
      previous = node;
    }
    return text;
  }

  #element(element: Element): string {
    const { name, attribs, children } = element;
    const label = (fallback = ""): string =>
      escapeInline(oneLine(attribs.alt ?? attribs["aria-label"] ?? attribs.title ?? fallback));
    if (name === "br") return "\n";
    if (name === "img")
      return attribs.src && !attribs.src.startsWith("data:")
        ? `![${label()}](${linkTarget(this.#resolve(attribs.src))})`
        : label();
    if (["video", "audio", "iframe"].includes(name)) {
      const source = attribs.src ?? DomUtils.findOne((child) => child.name === "source", children)?.attribs.src;
      return source ? `[${label() || name}](${linkTarget(this.#resolve(source))})` : "";
    }
    if (["code", "kbd", "samp", "pre"].includes(name)) {
      const code = oneLine(codeOf(element));
      return code && codeSpan(code);
    }
    const inner = this.#inline(children);
    if (name === "a" && attribs.href) {
      return wrap(
        (inner.trim() ? inner : label()).replaceAll("\n", " "),
        "[",
        `](${linkTarget(this.#resolve(attribs.href))})`,
      );
    }
    if (name === "sup" || name === "sub") return wrap(inner, `<${name}>`, `</${name}>`);
    const mark = Object.hasOwn(MARKS, name) ? MARKS[name] : undefined;
    if (mark) return wrap(inner, mark, mark);
    return BLOCK_ELEMENTS.has(name) ? ` ${inner} ` : inner;
  }
}

/** What a visitor reads in some HTML, as Markdown. `resolve` makes an address work from anywhere. */
export function htmlToMarkdown(html: string, file: string, resolve: (url: string) => string): string {
  const document = parseDocument(html);
  if (nestsTooDeep(document, 0)) {
    const [message, hint] = [`Elements nest over ${MAX_DEPTH} deep.`, "Check for tags that are never closed."];
    throw new Failure({ code: "html_too_deep", file, message, hint });
  }
  return new Converter(resolve).blocks(document.children).join("\n\n");
}
