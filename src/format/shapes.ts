import * as z from "zod";
import { isObject, type Json, type JsonObject } from "../core/json.ts";
import { MAX_DOCUMENTS, MAX_PARTS } from "./limits.ts";

// What a reader needs of each published file. Other keys pass through, since the format grows by adding keys.

const object = z.custom<JsonObject>(isObject, "expected an object");
const named = z.looseObject({ name: z.string() });
const count = z.int().nonnegative();
const section = z.object({ id: z.string(), start: count, end: count, level: count.optional() });
const pieceName = z.string().regex(/^[0-9a-f]{16}$/);

export const searchFile = z.array(
  z.object({
    url: z.string(),
    title: z.string().catch(""),
    description: z.string().nullish(),
    headings: z.array(z.object({ id: z.string(), text: z.string() })).catch([]),
    text: z.string().catch(""),
    /** Where each section's heading begins and ends in `text`, in UTF-16 units. Mira does not write this. */
    sections: z.array(section).optional(),
    /** The page's language, if it differs from the site's. Mira does not write this. */
    lang: z.string().optional(),
    /** Set when `text` was cut to keep the file within its limit. */
    shortened: z.boolean().optional(),
  }),
);
export type SearchRecord = z.infer<typeof searchFile>[number];

/** A collection or a data file that is over 16 MB is published as `parts`, in place of one file. */
const listedFile = named.extend({ parts: z.array(pieceName).max(MAX_PARTS).optional() });

export const contentFile = z.looseObject({
  site: z.looseObject({ url: z.string().nullish(), lang: z.string().nullish() }).default({}),
  collections: z.array(listedFile).default([]),
  data: z.array(listedFile).default([]),
  /** Maps an old path to its new address. Mira does not write this. */
  redirects: z.record(z.string(), z.string()).optional(),
});
export type ContentIndex = z.infer<typeof contentFile>;

const textRows = z.array(z.tuple([z.string(), pieceName], count));
const numberRows = z.array(z.tuple([count, pieceName]));
const textDirectory = z.object({ rows: textRows, nested: z.boolean() });

/** A later version parses as undefined, so that this reader falls back to search.json. */
export const manifestFile = z.union([
  z.object({
    version: z.literal(2),
    documents: count.max(MAX_DOCUMENTS),
    page_count: count,
    language: z.string(),
    main_documents: count,
    standings: pieceName.optional(),
    terms: textDirectory,
    words: textDirectory,
    texts: z.object({ rows: numberRows, nested: z.boolean() }),
    pages: textDirectory,
    order: z.object({ rows: pieceName, first: pieceName }).optional(),
  }),
  z.object({
    version: z.literal(1),
    documents: count.max(MAX_DOCUMENTS),
    page_count: count,
    languages: z.array(z.string()).max(100),
    terms: textRows,
    words: textRows,
    texts: numberRows,
    pages: textRows,
  }),
  z.object({ version: z.number().gt(2) }).transform(() => undefined),
]);

/** Checks a list of pairs without zod's tuples, which are too slow for thousands of rows. */
function pairs<Second>(type: "string" | "number"): z.ZodType<[string, Second][]> {
  const isPair = (row: unknown): boolean => Array.isArray(row) && typeof row[0] === "string" && typeof row[1] === type;
  return z.custom<[string, Second][]>((rows) => Array.isArray(rows) && rows.every(isPair), "expected a list of pairs");
}

const documentFacts = z.object({
  url: z.string().nullable(),
  collection: z.string().optional(),
  slug: z.string().optional(),
  title: z.string(),
  language: z.string(),
});
const storedSection = z.object({
  id: z.string().optional(),
  path: z.array(z.string()).optional(),
  text: z.string(),
  next: z.string().optional(),
});
const flag = z.literal(true).optional();

export const pieceFiles = {
  terms: pairs<string>("string"),
  words: pairs<number>("number"),
  texts: z.array(
    documentFacts.extend({ description: z.string().optional(), first: count, sections: z.array(storedSection) }),
  ),
  pages: z.array(z.object({ url: z.string(), title: z.string(), description: z.string().nullish(), order: count })),
  order: z.array(z.tuple([pieceName, count, z.string(), z.string()])),
  standings: z.array(
    z.object({ first: count, language: z.string(), old: flag, alternate: flag, same_as: z.int().optional() }),
  ),
  directory: z.union([textRows, numberRows]),
};

export const version1TextsFile = z.array(
  documentFacts.extend({ description: z.string(), text: z.string(), sections: z.array(section) }),
);

export const actionsFile = z.object({
  actions: z.array(z.custom<Json>()),
  extended_actions: z.array(z.custom<Json>()).optional(),
});
export const collectionFile = z.array(object);
export const mediaFile = z.array(object);
export const dataFile = z.custom<Json>();
/** A stretch of a data file's JSON text. */
export const dataPart = z.string();

export type MediaItem = {
  readonly id: string;
  readonly kind: "image" | "vector" | "video";
  readonly width: number | null;
  readonly height: number | null;
  readonly alt: string;
  readonly caption: string | null;
  readonly credit: string | null;
  readonly pages: readonly string[];
  readonly formats: readonly { readonly src: string; readonly format: string; readonly bytes: number }[];
};
