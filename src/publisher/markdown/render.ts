import type { Blockquote, Definition, Heading, Html, Image, ImageReference, Link, Nodes } from "mdast";
import { oneLine } from "../../core/text.ts";
import { EXPLICIT_ID, HeadingIds } from "../../format/sections.ts";
import { applyEdits, type Edit } from "../base/edits.ts";
import { openTag } from "../html/tags.ts";
import { hiddenRanges, MAY_HIDE } from "../styles/hidden-ranges.ts";
import { renderAlert } from "./alerts.ts";
import { markdownAsHtml, rangeOf, type TreeEditor } from "./parser.ts";
import { onlyRawHtml } from "./raw-html.ts";
import { linkTarget } from "./syntax.ts";

/** The same content in two forms: as HTML for the page, and as Markdown for its copy. */
export interface HtmlAndCopy {
  readonly html: string;
  readonly copy: string;
}

/** Resolves what a Markdown text points to. Lines count from the text's start. */
export interface References {
  link(url: string, line: number): HtmlAndCopy;
  image(image: { url: string; alt: string; caption?: string; alone: boolean }, line: number): HtmlAndCopy;
  rawHtml(html: string, line: number): HtmlAndCopy;
}

export interface RenderedHeading {
  readonly level: number;
  readonly id: string;
  readonly text: string;
}

export interface RenderedMarkdown extends HtmlAndCopy {
  readonly headings: readonly RenderedHeading[];
  /** Ids that links may point to, beyond the headings'. */
  readonly aliases: ReadonlySet<string>;
  /** Whether its author wrote any element as HTML. */
  readonly hasRawHtml: boolean;
}

const NODE_TYPES = [
  "heading",
  "link",
  "linkReference",
  "image",
  "imageReference",
  "definition",
  "html",
  "blockquote",
  "footnoteReference",
  "footnoteDefinition",
] as const;

/** Words with single spaces between them, and nothing that is markup or that smart punctuation would change. */
const PLAIN_HEADING = /^#{1,6} (?!.*(?:--|\.\.| {2}))([A-Za-z\d(-](?:[A-Za-z\d ,.:;?()/-]*[A-Za-z\d.:?)])?)$/;

function lineOf(node: Nodes): number {
  return node.position?.start.line ?? 1;
}

/** Whether a tag is only named in a sentence, as in "git commit -m <title>". As HTML it would swallow the page. */
function isPlaceholder(node: Html, editor: TreeEditor): boolean {
  const name = /^<(title|textarea|style|script|template|iframe|xmp|plaintext)>$/i.exec(node.value)?.[1];
  if (!name) return false;
  const closing = `</${name.toLowerCase()}>`;
  return !editor
    .parent(node)
    .children.some((other) => other.type === "html" && other.value.toLowerCase().includes(closing));
}

/** One pass over a parsed text, which changes the tree for the HTML and notes edits to the source for the copy. */
class MarkdownRenderer {
  readonly headings: RenderedHeading[] = [];
  readonly aliases = new Set<string>();
  readonly edits: Edit[] = [];
  hasRawHtml = false;
  readonly #pageIds = new HeadingIds();
  readonly #copyIds = new HeadingIds();
  readonly #source: string;
  readonly #references: References;
  readonly #options: RenderOptions;

  constructor(source: string, references: References, options: RenderOptions) {
    this.#source = source;
    this.#references = references;
    this.#options = options;
  }

  run(nodes: readonly Nodes[], editor: TreeEditor): void {
    const definitions = new Map(
      nodes.flatMap((node) => (node.type === "definition" ? [[node.identifier, node] as const] : [])).reverse(),
    );
    const linked = new Set(nodes.flatMap((node) => (node.type === "linkReference" ? [node.identifier] : [])));
    const cited = new Set(nodes.flatMap((node) => (node.type === "footnoteReference" ? [node.identifier] : [])));
    const placeholders = new Set<Nodes>(nodes.filter((node) => node.type === "html" && isPlaceholder(node, editor)));
    const firstEdits: number[] = [];
    for (const node of nodes) {
      firstEdits.push(this.edits.length);
      if (node.type === "html" && placeholders.has(node)) editor.replaceNode(node, { type: "text", value: node.value });
      else if (node.type === "link") this.#link(node, editor);
      else if (node.type === "definition") this.#definition(node, linked.has(node.identifier), editor);
      else if (node.type === "image") this.#image(node, node, editor);
      else if (node.type === "imageReference") this.#image(node, definitions.get(node.identifier), editor);
      else if (node.type === "html") this.#html(node, editor);
      else if (node.type === "footnoteDefinition" && !cited.has(node.identifier))
        this.edits.push({ ...rangeOf(node), text: "" });
      else if (node.type === "blockquote") this.#alert(node, editor);
    }
    this.#removeHidden(nodes.filter((node): node is Html => node.type === "html" && !placeholders.has(node)));
    // Headings come last, because a heading's id in the copy depends on the edits inside it.
    for (const [index, node] of nodes.entries()) {
      if (node.type === "heading") this.#heading(node, firstEdits[index] ?? 0, editor);
      else if (node.type === "html") this.#htmlHeading(node, editor);
    }
  }

  #link(node: Link, editor: TreeEditor): void {
    const { html, copy } = this.#references.link(node.url, lineOf(node));
    if (html !== node.url) editor.setProperty(node, "url", html);
    if (copy === node.url) return;
    const { start, end } = rangeOf(node);
    const plain = `](${node.url})`;
    const labelEnd = (): number => (node.children.length > 0 ? rangeOf(node.children.at(-1) ?? node).end : start);
    const target = this.#source.endsWith(plain, end) ? end - plain.length : this.#source.indexOf("](", labelEnd());
    if (target !== -1 && target < end)
      this.edits.push({ start: target, end, text: `](${linkTarget(copy, node.title)})` });
  }

  /** A definition that no link uses shows nothing, and is a common way to write a comment. So it is left out. */
  #definition(node: Definition, used: boolean, editor: TreeEditor): void {
    const { start, end } = rangeOf(node);
    if (!used) {
      this.edits.push({ start, end, text: "" });
      return;
    }
    const { html, copy } = this.#references.link(node.url, lineOf(node));
    if (html !== node.url) editor.setProperty(node, "url", html);
    if (copy === node.url) return;
    this.edits.push({ start: this.#source.indexOf("]:", start), end, text: `]: ${linkTarget(copy, node.title)}` });
  }

  #image(node: Image | ImageReference, target: Image | Definition | undefined, editor: TreeEditor): void {
    const parent = editor.parent(node);
    const alone = parent?.type === "paragraph" && parent.children.length === 1;
    const image = { url: target?.url ?? "", alt: node.alt ?? "", caption: target?.title ?? undefined, alone };
    const { html, copy } = this.#references.image(image, lineOf(node));
    editor.replaceNode(alone ? parent : node, { type: "html", value: html });
    this.edits.push({ ...rangeOf(node), text: copy });
  }

  #html(node: Html, editor: TreeEditor): void {
    this.hasRawHtml ||= /<[a-z]/i.test(node.value);
    const { html, copy } = this.#references.rawHtml(node.value, lineOf(node));
    if (html !== node.value) {
      const parent = editor.parent(node);
      // A block may not stand inside the <p> that Markdown puts around a lone pair of tags.
      const alone =
        parent.type === "paragraph" &&
        /^<(?:figure|div|mira-search)/.test(html) &&
        parent.children.every(({ type }) => type === "html");
      editor.replaceNode(node, { type: "html", value: html });
      if (alone) editor.setProperty(parent, "data", { hName: "div" });
    }
    if (copy === node.value) return;
    // The node's value lacks the markers of the quote or list around it, which later lines need again.
    const { start, end } = rangeOf(node);
    const margin = this.#source.slice(this.#source.lastIndexOf("\n", start) + 1, start).replace(/[^>]/g, " ");
    this.edits.push({ start, end, text: copy.replaceAll("\n", `\n${margin}`) });
  }

  /** A hidden element may open in one piece of raw HTML and close in a later one, with Markdown between. */
  #removeHidden(pieces: readonly Html[]): void {
    if (!pieces.some(({ value }) => MAY_HIDE.test(value.replace(/<!--(?:(?!-->).){0,500}-->/g, "")))) return;
    const onlyHtml = onlyRawHtml(this.#source, pieces.map(rangeOf));
    this.edits.push(...hiddenRanges(onlyHtml));
    // A comment may also open in raw HTML, and close in the Markdown after it.
    const opening = onlyHtml.lastIndexOf("<!--");
    const closing = opening === -1 || onlyHtml.includes("-->", opening) ? -1 : this.#source.indexOf("-->", opening);
    if (closing !== -1) this.edits.push({ start: opening, end: closing + "-->".length, text: "" });
  }

  #alert(node: Blockquote, editor: TreeEditor): void {
    // Asking the parser for a node's children is slow.
    const { start, end } = rangeOf(node);
    if (this.#source.slice(start, end).includes("[!")) renderAlert(node, editor);
  }

  /** A heading written as HTML becomes a `#` line in the copy, so that it is a section like any other. */
  #htmlHeading(node: Html, editor: TreeEditor): void {
    const [, level, attributes = "", text] = /^<h([1-6])(\s[^>]*)?>([^<>\n]+)<\/h\1>$/i.exec(node.value.trim()) ?? [];
    if (!text || editor.parent(node).type !== "root") return;
    const id = /\sid=["']([^\s"'{}]+)["']/.exec(attributes)?.[1];
    this.#copyIds.take(id ?? this.#copyIds.peek(text));
    this.edits.push({ ...rangeOf(node), text: `${"#".repeat(Number(level))} ${text.trim()}${id ? ` {#${id}}` : ""}` });
  }

  /** Returns a heading's words as written (`label`) and as shown (`text`). Its edits begin at the index `firstEdit`. */
  #headingText(
    node: Heading,
    firstEdit: number,
    editor: TreeEditor,
  ): { label: string; text: string; explicitId?: string } {
    const { start, end } = rangeOf(node);
    const source = this.#source.slice(start, end);
    // Most headings have no markup, and asking the parser for their parts would double the time of a page.
    const plain = PLAIN_HEADING.exec(source)?.[1];
    if (plain) return { label: plain, text: plain };

    const inside = this.edits
      .slice(firstEdit, firstEdit + end - start)
      .filter((edit) => edit.start >= start && edit.end <= end);
    const line = applyEdits(
      source,
      inside.map((edit) => ({ ...edit, start: edit.start - start, end: edit.end - start })),
    );
    const isAtx = /^#{1,6}(?:\s|$)/.test(line) && !line.includes("\n");
    const written = oneLine(isAtx ? line.replace(/^#+|\s#+\s*$/g, "") : line.replace(/\n[^\n]*$/, ""));
    const text = oneLine(editor.textContent(node, { includeHtml: false }));
    const explicit = EXPLICIT_ID.exec(written);
    const last = explicit && node.children.at(-1);
    if (!explicit || last?.type !== "text") return { label: written, text };
    editor.setProperty(last, "value", last.value.replace(EXPLICIT_ID, "").trimEnd());
    return {
      label: written.slice(0, explicit.index).trimEnd(),
      text: text.replace(EXPLICIT_ID, "").trimEnd(),
      explicitId: explicit[1],
    };
  }

  #heading(node: Heading, firstEdit: number, editor: TreeEditor): void {
    const { start, end } = rangeOf(node);
    const { label, text, explicitId } = this.#headingText(node, firstEdit, editor);
    const id = this.#pageIds.take(explicitId ?? this.#pageIds.peek(text));
    editor.setProperty(node, "data", { hProperties: { id } });
    this.headings.push({ level: node.depth, id, text });
    this.#addAlias(node, id, text, editor);

    const lineStart = start === 0 ? 0 : this.#source.lastIndexOf("\n", start) + 1;
    if (lineStart !== start && editor.parent(node).type !== "root") return;
    // Readers find sections by `#` lines, and derive ids from the line as written.
    const suffix = explicitId || this.#copyIds.peek(label) !== id ? ` {#${id}}` : "";
    this.#copyIds.take(id);
    const line = `${"#".repeat(node.depth)} ${label}${suffix}`.trimEnd();
    if (line !== this.#source.slice(lineStart, end)) this.edits.push({ start: lineStart, end, text: line });
  }

  /** Adds GitHub's id for a heading where it differs from ours, so that links written for GitHub still work. */
  #addAlias(node: Heading, id: string, text: string, editor: TreeEditor): void {
    if (!this.#options.githubAnchors) return;
    const alias = text
      .toLowerCase()
      .replace(/[^\p{L}\p{M}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-");
    if (!alias || alias === id || id.startsWith(`${alias}-`) || this.aliases.has(alias)) return;
    this.aliases.add(alias);
    editor.prependChild(node, { type: "html", value: `${openTag("span", { id: alias })}</span>` });
  }
}

export interface RenderOptions {
  readonly githubAnchors: boolean;
}

/** Renders the HTML of a Markdown text, and its copy: the source as written, with links that work from anywhere. */
export function renderMarkdown(source: string, references: References, options: RenderOptions): RenderedMarkdown {
  const renderer = new MarkdownRenderer(source, references, options);
  const html = markdownAsHtml(source, NODE_TYPES, (nodes, editor) => renderer.run(nodes, editor));
  const copy = applyEdits(source, renderer.edits)
    .replace(/^\s*\n/, "")
    .trimEnd();
  return { html, copy, headings: renderer.headings, aliases: renderer.aliases, hasRawHtml: renderer.hasRawHtml };
}
