import { posix } from "node:path";
import { mention } from "../../../core/text.ts";
import { linkTo } from "../../../format/paths.ts";
import { headingsOf, slugOf } from "../../../format/sections.ts";
import { applyEdits } from "../../base/edits.ts";
import { MARKDOWN_NAME } from "../../input/includable.ts";
import { MEDIA_FORMATS } from "../../site/assets.ts";
import { escapeInline } from "../syntax.ts";
import type { Dialect, DialectContext, Rewritten, Use } from "./dialect.ts";
import { includeAsMarkdown, NOTHING } from "./include.ts";
import { block, section } from "./parts.ts";
import type { Passage } from "./passage.ts";

/** The parts of `[[name#heading#subheading|label]]`. */
interface WikiTarget {
  readonly name: string;
  /** The headings, or a block's `^id`. */
  readonly places: readonly string[];
  readonly label?: string;
  readonly file?: string;
}

/** Brackets that a link's address follows, as in `[[1]](#a)`, are Markdown's own. */
const BRACKETS = String.raw`\[\[(?<inside>(?!\0)[^[\]\n]{1,500})\]\](?!\([^\s()]*\))`;

function targetOf({ groups, origin }: Use, { site }: DialectContext): WikiTarget {
  // In a table the bar is written with a backslash.
  const [address = "", ...labels] = (groups.inside ?? "").split(/\\?\|/);
  const [name = "", ...places] = address.split("#").map((step) => step.trim());
  return {
    name,
    places: places.filter(Boolean),
    label: labels.join("\\|").trim() || undefined,
    file: name ? site.findByName(name, origin.file) : origin.file,
  };
}

function addressOf({ name, places, file }: WikiTarget, { site, pageFile }: DialectContext): string | undefined {
  if (file === undefined) return undefined;
  const place = places.at(-1);
  if (name && !MARKDOWN_NAME.test(file)) return linkTo(`@/${file}`) + (place ? `#${linkTo(place)}` : "");
  const fragment = place && !place.startsWith("^") ? `#${slugOf(place)}` : "";
  if (file === pageFile && fragment) return fragment;
  const url = site.urlOf(file);
  return url && linkTo(url) + fragment;
}

function link(target: WikiTarget, use: Use, context: DialectContext): Rewritten | undefined {
  const { name, places, label } = target;
  const address = addressOf(target, context);
  const steps = [name, ...places.filter((place) => !place.startsWith("^"))].filter(Boolean);
  if (address) return { markdown: `[${label ?? escapeInline(steps.join(" > ") || places.join(""))}](${address})` };
  // A list of numbers or a shell's test only looks like a link.
  if (!/\p{L}|^\d{4}-\d\d/u.test(name) || /^\[\[\s|^\[\[["':]/.test(use.written)) return undefined;
  context.warn({
    code: context.site.isProject ? "unread_syntax" : "broken_link",
    ...use.origin,
    message: `The wiki link to ${mention(name)} leads to no published page.`,
    hint: "Name a page's file or one of its aliases. If this is no link, put it in backticks.",
  });
  return { markdown: label ?? use.written.replace(/^!/, "") };
}

/** An embedded note is a part of its page, so its own title must not become the page's. */
function withoutTitleRank({ text, origins }: Passage): Passage {
  const titles = headingsOf(text).filter(({ level }) => level === 1);
  const edits = titles.map(({ start }) => ({ start, end: start, text: "#" }));
  return { text: applyEdits(text, edits), origins };
}

function embedNote(target: WikiTarget, use: Use, context: DialectContext): Rewritten | undefined {
  const { name, places, file } = target;
  const place = places.at(-1);
  const part = place?.startsWith("^") ? block(place.slice(1)) : section(place ?? "");
  const include = { path: name || `#${place}`, candidates: file ? [file] : [], part: place ? part : undefined };
  const note = includeAsMarkdown(include, use, context);
  if (!note) return NOTHING;
  const isInTable = use.linePrefix.trimStart().startsWith("|");
  if (isInTable && note.text.includes("\n")) return link(target, use, context);
  return { markdown: withoutTitleRank(note), isBlock: !isInTable };
}

export const wikiLink: Dialect = {
  marks: ["[["],
  pattern: new RegExp(String.raw`(?<!\\)${BRACKETS}`, "dg"),
  rewrite: (use, context) => link(targetOf(use, context), use, context),
};

/** `![[name]]` shows a picture, a video, a note or a part of one. Any other file becomes a link. */
export const wikiEmbed: Dialect = {
  marks: ["![["],
  pattern: new RegExp(String.raw`(?<!\\)!${BRACKETS}`, "dg"),
  rewrite(use, context): Rewritten | undefined {
    const target = targetOf(use, context);
    const { name, file, label = "" } = target;
    if (
      MEDIA_FORMATS.has(
        posix
          .extname(file ?? name)
          .slice(1)
          .toLowerCase(),
      )
    ) {
      // A label ends in the width at which Obsidian shows the picture.
      const alt = label.replace(/(?:^|\\\|)\s*\d+(?:x\d+)?$/, "");
      return { markdown: `![${alt}](${linkTo(file ? `@/${file}` : name)})` };
    }
    const isNote = file === undefined || MARKDOWN_NAME.test(file) || /\.(?:html?|mira)$/i.test(file);
    return isNote ? embedNote(target, use, context) : link(target, use, context);
  },
};

/** The `^id` that ends a block which is linked to. Obsidian does not show it. */
export const blockId: Dialect = {
  marks: ["^"],
  pattern: /(?:^| |(?<=\]\]))\^[a-z\d-]+[ \t]*$/dgim,
  rewrite: (_use, { site }) => (site.isVault ? NOTHING : undefined),
};

/** The `[[toc]]` of VitePress and the wikis, which is no link. The layout lists a page's contents. */
export const contentsMarker: Dialect = {
  marks: ["[["],
  pattern: /^\[\[(?:toc|_TOC_)\]\][ \t]*$/dgm,
  rewrite: () => NOTHING,
};
