import type { Field } from "../../core/fields/types.ts";
import { compareText, type Json, type JsonObject } from "../../core/json.ts";
import type { Action } from "../../format/action.ts";
import type { MediaItem } from "../../format/shapes.ts";

/** Everything that agents may know of a site. Drafts and noindex pages are not in it, so no emitter can leak them. */
export interface Site {
  readonly info: SiteInfo;
  /** The config's switches: `twins` publishes Markdown copies, and `content` collections and data. */
  readonly agents: { readonly twins: boolean; readonly content: boolean };
  readonly pages: readonly Page[];
  readonly collections: readonly Collection[];
  readonly data: ReadonlyMap<string, Json>;
  readonly media: readonly MediaItem[];
  readonly actions: readonly Action[];
  /** Maps each old path to its new address. */
  readonly redirects: ReadonlyMap<string, string>;
}

export interface SiteInfo {
  readonly title: string;
  readonly description: string | null;
  readonly url: string | null;
  readonly lang: string;
}

/** A page as agents see it, whichever kind of file it came from. */
export interface Page {
  readonly url: string;
  readonly title: string;
  readonly description?: string;
  readonly date?: string;
  /** Set only if the page's language differs from the site's. */
  readonly lang?: string;
  /** The address that it names as its canonical one. */
  readonly canonical?: string;
  readonly collection?: string;
  /** The fields of its entry that its copy lists. */
  readonly fields?: JsonObject;
  /** The body of its Markdown copy. */
  readonly markdown: string;
}

export interface Collection {
  readonly name: string;
  readonly fields: readonly Field[];
  readonly entries: readonly JsonObject[];
}

export function byName<T extends { readonly name: string }>(items: readonly T[]): T[] {
  return items.toSorted((a, b) => compareText(a.name, b.name));
}
