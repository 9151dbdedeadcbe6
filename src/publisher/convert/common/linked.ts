import { basePathOf, decodePath, isSitePath, linkTo } from "../../../format/paths.ts";
import type { Page } from "../../site/site.ts";
import type { Converter } from "./converter.ts";

/** Converts a format that becomes a page only when another page links to it or embeds it. */
export type LinkedConverter<Parsed = unknown> = Converter<Parsed, LinkedContext, LinkedConversion>;

export interface LinkedContext {
  readonly siteUrl: string | null;
  /** The files that earlier conversions asked for, by their paths from the site's root. One that cannot be had is null. */
  readonly files: ReadonlyMap<string, Uint8Array | null>;
}

export type LinkedConversion =
  | { readonly kind: "page"; readonly page: Page; readonly losses: readonly string[] }
  /** The document refers to these files, and must be converted again with them. */
  | { readonly kind: "needs_files"; readonly files: readonly string[] }
  /** The file only shares the format's extension, as most JSON files do. */
  | { readonly kind: "other_format" }
  | { readonly kind: "lost"; readonly reason: string };

/**
 * Returns the path within the site that an address on the page at `from` means. There is none if the address leads to
 * another host, or out of the base path.
 */
export function sitePathOf(address: string, from: string, siteUrl: string | null): string | undefined {
  const root = new URL(siteUrl ?? "https://site.invalid");
  const base = basePathOf(siteUrl);
  const target = URL.parse(address, new URL(linkTo(base + from), root).href);
  // Sites link to themselves with and without www, and by either scheme.
  const hostOf = ({ host }: URL): string => host.replace(/^www\./, "");
  if (!target || !/^https?:$/.test(target.protocol) || hostOf(target) !== hostOf(root)) return undefined;
  const path = decodePath(target.pathname);
  return path.startsWith(`${base}/`) && isSitePath(path) ? path.slice(base.length) : undefined;
}
