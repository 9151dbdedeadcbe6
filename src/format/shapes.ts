import * as z from "zod";
import { isObject, type Json, type JsonObject } from "../core/json.ts";

// What a reader needs of each published file. Other keys pass through, since the format grows by adding keys.

const object = z.custom<JsonObject>(isObject, "expected an object");
const named = z.looseObject({ name: z.string() });

export const searchFile = z.array(
  z.object({
    url: z.string(),
    title: z.string().catch(""),
    description: z.string().nullish(),
    headings: z.array(z.object({ id: z.string(), text: z.string() })).catch([]),
    text: z.string().catch(""),
    /** Where each section begins in `text`, in UTF-16 units. Mira does not write this. */
    sections: z.array(z.object({ id: z.string(), start: z.number() })).optional(),
    /** Set when `text` was cut to keep the file within its limit. */
    shortened: z.boolean().optional(),
  }),
);
export type SearchRecord = z.infer<typeof searchFile>[number];

export const contentFile = z.looseObject({
  site: z.looseObject({ url: z.string().nullish(), lang: z.string().nullish() }).default({}),
  collections: z.array(named).default([]),
  data: z.array(named).default([]),
  /** Old path to new address. Mira does not write this. */
  redirects: z.record(z.string(), z.string()).optional(),
});
export type ContentIndex = z.infer<typeof contentFile>;

export const actionsFile = z.object({ actions: z.array(z.custom<Json>()) });
export const collectionFile = z.array(object);
export const mediaFile = z.array(object);
export const dataFile = z.custom<Json>();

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
