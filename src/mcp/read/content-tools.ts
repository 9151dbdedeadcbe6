import { childOf, isList, isObject, type Json, type JsonObject, valueAt, withoutKeys } from "../../core/json.ts";
import { Failure } from "../../core/problem.ts";
import { suggest } from "../../core/suggest.ts";
import { byteLength, mention, shorten } from "../../core/text.ts";
import type { ToolResult } from "../../core/tool.ts";
import { queryEntries } from "../../reader/entries/query.ts";
import { PAGING_ARGUMENTS, type PageRequest, paginate, paginateText, truncateToFit } from "./paging.ts";
import { clamp, defineTool } from "./tool.ts";

export const siteInfo = defineTool({
  name: "site_info",
  description:
    "Describe the site: its title, address and number of pages, its languages, versions and top folders, its collections with their fields, and its data files.",
  input: {},
  async run(_input, { site, budget, refusalOf }) {
    // For a crawled site this reads the first page, which the other answers then count.
    const coverage = await site.coverage();
    const [content, page_count, { actions, unusable }] = await Promise.all([
      site.content(),
      site.pageCount(),
      site.actions(),
    ]);
    const info = {
      ...withoutKeys(content as JsonObject, ["redirects", "search_index"]),
      ...(await site.outline()),
      ...coverage,
      page_count,
    };
    const shown = truncateToFit(info, budget);
    const refused = actions.flatMap((action) =>
      refusalOf(action) ? [`${mention(action.name)}: ${refusalOf(action)}.`] : [],
    );
    const withheld = [...unusable, ...refused];
    const notes: string[] = [];
    if (shown !== info) notes.push("The description is too large to give whole, and is marked where it is cut.");
    if (withheld.length > 0)
      notes.push(shorten(`These actions of the site are not offered. ${withheld.join(" ")}`, 1000));
    return { text: JSON.stringify(shown), notes };
  },
});

export const listEntries = defineTool({
  name: "list_entries",
  description:
    "List a collection's entries with their fields, optionally filtered and sorted. site_info names the collections.",
  input: {
    collection: { type: "string", required: true, description: "The collection's name." },
    where: {
      type: "object",
      description:
        'Conditions that must all hold, such as {"vegan":true,"price":{"lt":20}}. Operators: eq, ne, gt, gte, lt, lte, contains, in.',
    },
    sort: { type: "string", description: "A field to sort by. Begin with - for descending." },
    fields: { type: "string[]", description: "Only these fields of each entry." },
    offset: PAGING_ARGUMENTS.offset,
    limit: { type: "integer", description: "How many to return, from 1 to 200. Default: up to 50." },
  },
  async run({ collection, offset, limit, ...query }, { site, budget }) {
    const all = await site.entries(collection);
    const declared = (await site.content()).collections.find(({ name }) => name === collection)?.fields;
    const found = queryEntries(all, isObject(declared) ? Object.keys(declared) : [], query);
    const paging = { offset, limit: limit === undefined ? undefined : clamp(limit, 1, 200) };
    const page = paginate(found.entries, paging, budget - byteLength(found.notes.join("\n")), {
      noun: "entries",
      defaultLimit: 50,
      adviceIfCut: "For more of it, give limit: 1 and only the fields you need.",
    });
    return {
      text: JSON.stringify({ collection, total: found.entries.length, offset: page.offset, entries: page.items }),
      notes: [...page.notes, ...found.notes],
    };
  },
});

/** Says what could follow `parent` in a path, in place of a step that does not exist. */
function hintForStep(parent: Json | undefined, step: string): string {
  if (isList(parent)) return `That is a list of ${parent.length}, numbered from 0.`;
  if (isObject(parent)) return suggest(step, Object.keys(parent));
  return "That is a single value, with no parts.";
}

function partAt(value: Json, path: string): Json {
  const part = valueAt(value, path);
  if (part !== undefined) return part;
  const steps = path.split(".");
  const firstMissing = steps.findIndex((_, index) => valueAt(value, steps.slice(0, index + 1).join(".")) === undefined);
  const parent = firstMissing > 0 ? valueAt(value, steps.slice(0, firstMissing).join(".")) : value;
  const hint = hintForStep(parent, steps[firstMissing] ?? "");
  throw new Failure({
    code: "unknown_path",
    message: `The path ${mention(path)} leads nowhere at ${mention(steps[firstMissing] ?? "")}.`,
    hint,
  });
}

/** A list is paged by item, an object by key, and a text by character. */
function paginateData(value: Json, paging: PageRequest, budget: number): ToolResult {
  const adviceIfCut = "Read its parts with path.";
  if (isList(value)) {
    const { items, notes } = paginate(value, paging, budget, { noun: "items", adviceIfCut });
    return { text: JSON.stringify(items), notes };
  }
  if (isObject(value)) {
    const members = Object.entries(value).map(([key, member]) => ({ [key]: member }));
    const { items, notes } = paginate(members, paging, budget, { noun: "keys", adviceIfCut });
    return {
      text: JSON.stringify(Object.fromEntries(items.flatMap((item) => (isObject(item) ? Object.entries(item) : [])))),
      notes,
    };
  }
  if (typeof value !== "string") return { text: JSON.stringify(value) };
  const { text, end } = paginateText(value, paging, budget * 0.8);
  return {
    text: JSON.stringify(text),
    notes: end < value.length ? [`The text goes on. For more, call again with offset: ${end}.`] : [],
  };
}

export const readData = defineTool({
  name: "read_data",
  description: "Read a data file, such as opening hours, as JSON. site_info names the data files.",
  input: {
    name: { type: "string", required: true, description: "The data file's name." },
    path: { type: "string", description: "Only this part, such as weekdays.0.opens. Numbers index lists." },
    offset: { type: "integer", description: "How many items or keys to skip. Default 0." },
    limit: { type: "integer", description: "How many items or keys to return. Default: as many as fit." },
  },
  async run({ name, path, ...paging }, { site, budget }) {
    const value = await site.data(name);
    return paginateData(path ? partAt(value, path) : value, paging, budget);
  },
});

export const listMedia = defineTool({
  name: "list_media",
  description:
    "List the site's images and videos, each with its alt text, caption, size and file. A file's src is relative to the site's address.",
  input: {
    page: { type: "string", description: "Only those shown on this page, such as /visit/." },
    ...PAGING_ARGUMENTS,
  },
  async run({ page, ...paging }, { site, budget }) {
    const url = page && (await site.findPage(page)).url;
    const media = (await site.media()).filter((item) => {
      const pages = childOf(item, "pages");
      return !url || (isList(pages) && pages.includes(url));
    });
    const { items, notes } = paginate(media, paging, budget, {
      noun: "items",
      adviceIfCut: "For more of it, give limit: 1.",
    });
    return { text: JSON.stringify(items), notes };
  },
});
