import { lineEnd } from "../../../format/fences.ts";
import type { Dialect, DialectContext, Rewritten, Use } from "./dialect.ts";
import { concat, joinLines, type Passage, passageAt, withMargin, withoutOuterBlankLines } from "./passage.ts";

// Every callout becomes an alert as GitHub and Obsidian write it: a quote that begins with `[!KIND] Title`.

interface Callout {
  readonly kind: string;
  readonly title: string;
  /** `-` for a callout that starts folded, and `+` for one that can be folded. */
  readonly fold: string;
}

interface Content {
  readonly body: Passage;
  readonly end: number;
}

const TAB_WIDTH = 4;
/** Without this limit, each of many unclosed containers would search the whole text for its end. */
const MAX_OPEN_CONTAINERS = 32;
/** These containers only arrange what is in them. */
const PLAIN_CONTAINERS = /^(?:code-group|raw|v-pre|tabs?|tab-set|tab-item|code-tabs)$/i;
/** Braces at the end of a container's first line. In Pandoc's form, the opening one stands before the kind. */
const ATTRIBUTES = /(?:\{|^\s+(?=[.#]|[\w-]+=))(?:"[^"]*"|[^{}`"])*\}\s*$/;
const TITLE_ATTRIBUTE = /(?<![\w-])title=(?:"([^"]*)"|'([^']*)'|([^\s}]+))/;

function titleIn(attributes: string): string {
  const [, doubleQuoted, singleQuoted, bare] = TITLE_ATTRIBUTE.exec(attributes) ?? [];
  return doubleQuoted ?? singleQuoted ?? bare ?? "";
}

function widthOf(indent: string): number {
  return indent.replaceAll("\t", " ".repeat(TAB_WIDTH)).length;
}

/** Takes up to `width` columns of indent off each line. */
function outdented({ text, origins }: Passage, width: number): Passage {
  const outdent = (indent: string): string => {
    let length = 0;
    while (length < indent.length && widthOf(indent.slice(0, length)) < width) length++;
    return indent.slice(length);
  };
  return { text: text.replace(/^[ \t]+/gm, outdent), origins };
}

/** Reads the lines after a use that are indented further than it is. */
function indentedContent(use: Use): Content {
  const { text, linePrefix } = use;
  const ownWidth = widthOf(linePrefix);
  let bodyWidth: number | undefined;
  let end = use.end;
  for (let start = end + 1; start < text.length; start = lineEnd(text, start) + 1) {
    const line = text.slice(start, lineEnd(text, start));
    if (!line.trim()) continue;
    const width = widthOf(line.slice(0, line.length - line.trimStart().length));
    if (width <= ownWidth) break;
    bodyWidth ??= Math.min(width, ownWidth + TAB_WIDTH);
    end = start + line.length;
  }
  return { body: outdented(use.passage(use.end, end), bodyWidth ?? 0), end };
}

/** Reads the lines up to the `:::` that closes a container, if one does. */
function fencedContent(use: Use): Content | undefined {
  const fences = /^[ \t]*:{3,}[ \t]*(.*)$/gm;
  fences.lastIndex = use.end;
  let depth = 1;
  for (let fence = fences.exec(use.prose); fence; fence = fences.exec(use.prose)) {
    const name = fence[1]?.trim() ?? "";
    // DocFX's directives end on their own line.
    if (name.endsWith(":::")) continue;
    depth += name ? 1 : -1;
    if (depth > MAX_OPEN_CONTAINERS) return undefined;
    if (depth > 0) continue;
    return { body: outdented(use.passage(use.end, fence.index), widthOf(use.linePrefix)), end: fences.lastIndex };
  }
  return undefined;
}

/** Puts a line above a body, with a blank line between if either would run into the other. */
function underLine(line: string, needsGap: boolean, use: Use, { body }: Content, context: DialectContext): Passage {
  const content = withoutOuterBlankLines(context.rewriteInner(body));
  if (!line) return content;
  const head = context.rewriteInner(passageAt(line, use.origin));
  if (!content.text) return head;
  return joinLines(needsGap ? [head, passageAt("", use.origin), content] : [head, content]);
}

function alert({ kind, title, fold }: Callout, use: Use, content: Content, context: DialectContext): Rewritten {
  const marker = `[!${kind.toUpperCase()}]${fold} ${title}`.trimEnd();
  const quoted = withMargin(underLine(marker, title !== "", use, content, context), "> ");
  return { markdown: concat([passageAt("> ", use.origin), quoted]), end: content.end, isBlock: true };
}

/** All tabs are shown, each under its label. */
function labelled(label: string, use: Use, content: Content, context: DialectContext): Rewritten {
  return { markdown: underLine(label && `**${label}**`, true, use, content, context), end: content.end, isBlock: true };
}

/** Obsidian's `> [!tip] Title`. The title becomes a paragraph of its own. */
export const alertTitle: Dialect = {
  marks: ["[!"],
  pattern: /^(?<margin>[ \t>]*>[ \t]*)\[![\w|-]+\][+-]?[ \t]*[^\s+-].*(?=\n[ \t>]*[^\s>])/dgm,
  rewrite: (use, context) => ({
    markdown: joinLines([context.rewriteInner(use.passage(use.start, use.end)), passageAt("", use.origin)]),
  }),
};

/** MkDocs' `!!! note "Title"`, or `??? note` for a folded one, above indented text. */
export const admonition: Dialect = {
  marks: ["!!!", "???"],
  pattern: /^(?<margin>[ \t]*)(?<signs>!!!|\?\?\?\+?) ?(?<kind>[a-z][\w-]*)(?<rest>[ \t].*)?$/dgim,
  rewrite(use, context): Rewritten | undefined {
    const { signs = "", kind = "", rest = "" } = use.groups;
    const content = indentedContent(use);
    const quoted = /["“](.*)["”]\s*$/.exec(rest)?.[1];
    // A sentence may begin with these signs too.
    if (quoted === undefined && content.end === use.end) return undefined;
    const title = quoted ?? rest.replace(/^\s*inline(?: end)?\s*$/, "");
    const fold = { "???": "-", "???+": "+" }[signs] ?? "";
    return alert({ kind, title: title.trim(), fold }, use, content, context);
  },
};

/** MkDocs' `=== "Label"`, above indented text. */
export const contentTab: Dialect = {
  marks: ["==="],
  pattern: /^(?<margin>[ \t]*)===[!+]{0,2} +"(?<label>.*)"[ \t]*$/dgm,
  rewrite: (use, context) => labelled(use.groups.label?.trim() ?? "", use, indentedContent(use), context),
};

/** VitePress's `::: tip Title` and Docusaurus's `:::tip[Title]`, up to a line of colons. MyST and Pandoc add braces. */
export const container: Dialect = {
  marks: [":::"],
  pattern: /^(?<margin>[ \t]*):{3,}[ \t]*(?:\{\.?(?:callout-)?)?(?<kind>[a-z][\w-]*)\}?(?<rest>[ \t[{].*)?$/dgim,
  rewrite(use, context): Rewritten | undefined {
    const { kind = "", rest = "" } = use.groups;
    const content = rest.trimEnd().endsWith(":::") ? undefined : fencedContent(use);
    if (!content) return undefined;
    const attributes = ATTRIBUTES.exec(rest)?.[0] ?? "";
    const written = rest.slice(0, rest.length - attributes.length).trim();
    const label = rest.startsWith("[") ? written.replace(/^\[(.*)\]$/, "$1") : written;
    const title = label || titleIn(attributes);
    if (PLAIN_CONTAINERS.test(kind)) return labelled(title, use, content, context);
    const fold = /\bopen\b/.test(attributes.replace(TITLE_ATTRIBUTE, "")) ? "+" : "-";
    return alert({ kind, title, fold: kind === "details" ? fold : "" }, use, content, context);
  },
};
