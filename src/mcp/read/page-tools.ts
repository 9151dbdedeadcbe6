import { Failure } from "../../core/problem.ts";
import { nearest } from "../../core/suggest.ts";
import { count, mention, shorten } from "../../core/text.ts";
import { withoutFrontMatter } from "../../format/copy.ts";
import { sectionStartsOf } from "../../format/definitions.ts";
import { findHeading, type Heading, headingsOf, sectionText } from "../../format/sections.ts";
import type { SiteView } from "../../reader/site-view.ts";
import { fitToWindow, PAGING_ARGUMENTS, paginateText, windowOf } from "./paging.ts";
import { defineTool } from "./tool.ts";

export async function notesOnUnknownPrefix(site: SiteView, prefix: string): Promise<string[]> {
  if (await site.hasPagesUnder(prefix)) return [];
  const near = await site.urlsLike(prefix);
  return near.length > 0
    ? [`No page's URL begins with ${mention(prefix)}. The nearest are ${near.map(mention).join(", ")}.`]
    : [];
}

export const listPages = defineTool({
  name: "list_pages",
  description: "List the site's pages, each with its URL, title and description. To find a topic, search is quicker.",
  input: {
    prefix: { type: "string", description: "Only URLs that begin with this, such as /docs/." },
    ...PAGING_ARGUMENTS,
  },
  async run({ prefix = "", ...paging }, { site, budget }) {
    const window = windowOf(paging, budget);
    const { items: found, total } = await site.pagesUnder(prefix, window);
    const pages = found.map(({ url, title, description = null }) => ({ url, title, description }));
    const wording = { noun: "pages", adviceIfCut: "Use read_page." };
    const { items, notes } = fitToWindow({ items: pages, total }, window, wording);
    return {
      text: JSON.stringify(items),
      notes: total > 0 ? notes : [...notes, ...(await notesOnUnknownPrefix(site, prefix))],
    };
  },
});

/** Lists headings' ids in at most `length` characters. Of a long page it lists only the upper levels. */
function listIds(headings: readonly Heading[], length: number): string {
  const upper = headings.filter(({ level }) => level <= 3);
  return shorten((headings.length > 40 && upper.length > 0 ? upper : headings).map(({ id }) => id).join(", "), length);
}

function sectionOf(copy: string, wanted: string, url: string): string {
  // A line of the front matter could pass for a heading.
  const body = withoutFrontMatter(copy);
  const headings = sectionStartsOf(body);
  const heading = findHeading(headings, wanted);
  if (heading) return sectionText(body, headings, heading);
  const near = nearest(
    wanted,
    headings.map(({ id }) => id),
    3,
  ).map(mention);
  const hint =
    near.length > 0
      ? `The nearest are ${near.join(", ")}. Its sections are: ${listIds(headings, 1500)}`
      : "Read it without one.";
  throw new Failure({ code: "unknown_section", message: `${mention(url)} has no section ${mention(wanted)}.`, hint });
}

export const readPage = defineTool({
  name: "read_page",
  description: "Read a page, or one section of it, as Markdown. A long one comes in pieces.",
  input: {
    url: {
      type: "string",
      required: true,
      description: "A path such as /docs/routing/, or a full URL. It may end in #section.",
    },
    section: { type: "string", description: "A heading's id or text, such as the section of a search hit." },
    offset: { type: "integer", description: "Where to go on from, as the previous piece said." },
    max_chars: { type: "integer", description: "The most characters to return. Default: as many as fit." },
  },
  async run({ url, section, offset = 0, max_chars }, { site, budget }) {
    const page = await site.findPage(url);
    const copy = await site.copyOf(page.url);
    const wanted = section?.replace(/^#+\s*/, "") || page.section;
    const whole = wanted ? sectionOf(copy, wanted, page.url) : copy;
    if (offset > 0 && offset >= whole.length) {
      const message = `The offset ${offset} is past the end, which is at ${whole.length}.`;
      throw new Failure({ code: "invalid_offset", message, hint: "There is no more to read." });
    }
    const { text, end } = paginateText(whole, { offset, limit: max_chars }, budget * 0.96);
    if (end === whole.length) return { text };
    const later = headingsOf(whole).filter(({ start }) => start >= end);
    const more = `${count(whole.length - end, "more character")}. To go on, call again with offset: ${end}.`;
    return {
      text,
      notes: [later.length > 0 ? `${more} Or ask for a later section: ${listIds(later, budget * 0.04)}` : more],
    };
  },
});
