import { type ChildNode, type Element, isTag, type ParentNode } from "domhandler";
import { oneLine } from "../../core/text.ts";
import { HeadingIds } from "../../format/sections.ts";
import { BLOCK_ELEMENTS, findOutermost, isContent } from "../html/elements.ts";
import { hasDescendant, isHeading, textContent } from "../html/tree.ts";
import { codeBlock, escapeInline, escapeLineStarts, hangingIndent, linkTarget } from "../markdown/syntax.ts";
import { LANGUAGE_ATTRIBUTE } from "./code.ts";
import { inlineText, isRealAddress, type ResolveUrl, wrap } from "./inline.ts";
import { listItem, listMarkers } from "./lists.ts";
import { isLayout, readTable, tableMarkdown } from "./tables.ts";

function containsBlocks(node: ChildNode): boolean {
  return isContent(node) && (BLOCK_ELEMENTS.has(node.name) || node.children.some(containsBlocks));
}

function addUnlessEmpty(blocks: string[], block: string): void {
  if (block) blocks.push(block);
}

function fencedCode(pre: Element): string {
  return textContent(pre).trim() ? codeBlock(textContent(pre), pre.attribs[LANGUAGE_ATTRIBUTE] ?? "") : "";
}

/** Writes one page's elements as blocks of Markdown, and collects its footnotes in `notes`. */
class MarkdownWriter {
  readonly notes: string[] = [];
  readonly #ids = new HeadingIds();
  readonly #resolve: ResolveUrl;

  constructor(resolve: ResolveUrl) {
    this.#resolve = resolve;
  }

  blocks(nodes: readonly ChildNode[], blocks: string[] = []): string[] {
    let start = 0;
    for (let index = 0; index < nodes.length; index++) {
      const node = nodes[index];
      if (!node || !isTag(node) || !containsBlocks(node)) continue;
      if (start < index) this.#paragraphs(nodes.slice(start, index), blocks);
      this.#block(node, blocks);
      start = index + 1;
    }
    if (start < nodes.length) this.#paragraphs(start > 0 ? nodes.slice(start) : nodes, blocks);
    return blocks;
  }

  #paragraphs(run: readonly ChildNode[], blocks: string[]): void {
    let text = inlineText(run, this.#resolve).trim();
    if (!text) return;
    if (text.includes("  ")) text = text.replace(/(`+).*?\1| {2,}/g, (found, ticks) => (ticks ? found : " "));
    if (!text.includes("\n")) blocks.push(/^[-#+>=|\d]/.test(text) ? escapeLineStarts(text) : text);
    else
      for (const lines of text.replace(/ ?\n ?/g, "\n").split(/\n{2,}/))
        blocks.push(escapeLineStarts(lines).replaceAll("\n", "\\\n"));
  }

  #block(element: Element, blocks: string[]): void {
    const { name, children } = element;
    const isTerm = (name === "dt" || name === "summary") && !hasDescendant(element, /^h[1-6]$/);
    if (isHeading(element) || isTerm) this.#title(element, blocks);
    else if (name === "ul" || name === "ol" || name === "menu") this.#list(element, blocks);
    else if (name === "table") this.#table(element, blocks);
    else if (name === "pre") addUnlessEmpty(blocks, fencedCode(element));
    else if (name === "hr") addUnlessEmpty(blocks, blocks.length > 0 && element.next ? "***" : "");
    else if (name === "blockquote") addUnlessEmpty(blocks, this.#quote(element));
    else if (name === "foyer-block") addUnlessEmpty(blocks, textContent(element));
    else if (name === "foyer-note") this.notes.push(this.#footnote(element));
    else if (name === "a") blocks.push(...this.#linkedBlocks(element));
    else this.blocks(children, blocks);
  }

  /** Writes a heading as such, and a term or a summary in bold. */
  #title(element: Element, blocks: string[]): void {
    const { children } = element;
    // If a title's tag is never closed, the blocks after it are among its children.
    const end = children.findIndex(
      (child, index) => containsBlocks(child) && children.slice(0, index).some((before) => textContent(before).trim()),
    );
    const title = end === -1 ? children : children.slice(0, end);
    if (isHeading(element)) addUnlessEmpty(blocks, this.#heading(element, title));
    else addUnlessEmpty(blocks, wrap(oneLine(inlineText(title, this.#resolve, " ** ")), "**", "**"));
    if (end !== -1) this.blocks(children.slice(end), blocks);
  }

  #quote({ children }: Element): string {
    const text = this.blocks(children).join("\n\n");
    return text.replace(/^(?=.)/gm, "> ").replace(/\n(?=\n)/g, "\n>");
  }

  #footnote({ attribs, children }: Element): string {
    const text = this.blocks(children).join("\n\n");
    return `[^${attribs.number}]: ${hangingIndent("    ", text).trimStart()}`;
  }

  #heading({ name, attribs }: Element, title: readonly ChildNode[]): string {
    const text = oneLine(inlineText(title, this.#resolve)).replace(/(?<=^| )#+$/, "\\$&");
    if (!text) return "";
    const derived = this.#ids.peek(text);
    // An id that is derived comes from the heading's words, without the address of any link in it.
    const id = this.#ids.take(
      attribs.id?.replace(/[\s{}]/g, encodeURIComponent) || this.#ids.peek(title.map(textContent).join("")),
    );
    return `${"#".repeat(Number(name[1]))} ${text}${id === derived ? "" : ` {#${id}}`}`;
  }

  #list(list: Element, blocks: string[]): void {
    const markers = listMarkers(list);
    const items: { marker: string; blocks: string[] }[] = [];
    for (const child of list.children) {
      const item = this.blocks([child]);
      // A list directly in a list is drawn as part of the item before it.
      const owner = isTag(child) && (child.name === "ul" || child.name === "ol") ? items.at(-1) : undefined;
      if (owner) owner.blocks.push(...item);
      else if (item.length > 0) items.push({ marker: markers.get(child) ?? "- ", blocks: item });
    }
    // A list of cards or steps with headings is laid out flat, so that each heading begins a section.
    if (items.some((item) => item.blocks.some((block) => /^#{1,6} /.test(block)))) {
      for (const item of items) blocks.push(...item.blocks);
      return;
    }
    addUnlessEmpty(blocks, items.map((item) => listItem(item.marker, item.blocks)).join("\n"));
  }

  #table(element: Element, blocks: string[]): void {
    const table = readTable(element);
    if (isLayout(element, table)) {
      this.blocks(element.children, blocks);
      return;
    }
    // A Markdown cell is one line, so code blocks and tables inside a cell are repeated in full below the table.
    const below: string[] = [];
    const needsOwnBlock = ({ name }: Element): boolean => name === "pre" || name === "table";
    const grid = tableMarkdown(table, (cell, row) => {
      for (const inner of findOutermost(cell, needsOwnBlock)) {
        const whole = this.blocks([inner]);
        if (whole.length > 0) below.push(`From row ${row} of the table above:`, ...whole);
      }
      const text = inlineText(cell.children, this.#resolve).trim();
      if (!text.includes("\n")) return text;
      return text
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean)
        .join("<br>");
    });
    this.blocks(table.loose, blocks);
    blocks.push(grid, ...below);
  }

  /** Writes a link that wraps blocks, such as a card. Markdown has no such link, so it goes on the first plain line. */
  #linkedBlocks({ attribs, children }: Element): string[] {
    const blocks = this.blocks(children);
    if (!attribs.href || !isRealAddress(attribs.href)) return blocks;
    const target = linkTarget(this.#resolve(attribs.href));
    const index = blocks.findIndex((block) => !/\n|\]\(|^[->|] /.test(block));
    const [, marks = "", label = "", id] = /^(#+ )?(.*?)( \{#\S+\})?$/.exec(blocks[index] ?? "") ?? [];
    // An image that stands alone can carry the link itself.
    if (!label && /^!\[[^\n]*\)$/.test(blocks[0] ?? "")) return blocks.with(0, `[${blocks[0]}](${target})`);
    if (!label) return [...blocks, `[${escapeInline(attribs.href)}](${target})`];
    return blocks.with(index, `${marks}[${label}](${target})${id ?? (marks && ` {#${new HeadingIds().peek(label)}}`)}`);
  }
}

/** Writes what a visitor reads in a normalized tree as Markdown. */
export function treeToMarkdown(root: ParentNode, resolve: ResolveUrl): string {
  const writer = new MarkdownWriter(resolve);
  const blocks = writer.blocks(root.children);
  while (blocks.at(-1) === "***") blocks.pop();
  return [...blocks, ...writer.notes].join("\n\n");
}
