import type { Field } from "../core/fields/types.ts";
import type { Json, JsonObject } from "../core/json.ts";
import type { Action } from "../format/action.ts";
import type { MediaItem } from "../format/shapes.ts";

/** What agents may know of a site. Drafts and noindex pages never get this far, so no emitter can leak them. */
export interface Site {
  readonly info: SiteInfo;
  readonly agents: { readonly twins: boolean; readonly content: boolean };
  readonly pages: readonly Page[];
  readonly collections: readonly Collection[];
  readonly data: ReadonlyMap<string, Json>;
  readonly media: readonly MediaItem[];
  readonly actions: readonly Action[];
  /** Old path to new address. */
  readonly redirects: ReadonlyMap<string, string>;
}

export interface SiteInfo {
  readonly title: string;
  readonly description: string | null;
  readonly url: string | null;
  readonly lang: string;
}

export interface Page {
  readonly url: string;
  readonly title: string;
  readonly description?: string;
  readonly date?: string;
  /** Where it is not the site's. */
  readonly lang?: string;
  readonly collection?: string;
  /** The body of its Markdown copy. */
  readonly markdown: string;
}

export interface Collection {
  readonly name: string;
  readonly fields: readonly Field[];
  readonly entries: readonly JsonObject[];
}

/** A file to publish, at a site path: its text, the parts of a text that may be too long for one string, or the file to copy. */
export type OutputFile = { readonly path: string } & (
  | { readonly text: string }
  | { readonly parts: readonly string[] }
  | { readonly copyOf: string }
);

/** Takes each file as it is made, so that a build need not hold them all. A later file replaces an earlier one. */
export type Output = (file: OutputFile) => void;

export type WholeFile = Exclude<OutputFile, { readonly parts: unknown }>;

export function joined(file: OutputFile): WholeFile {
  return "parts" in file ? { path: file.path, text: file.parts.join("") } : file;
}
