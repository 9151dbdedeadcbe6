import { Failure } from "../core/problem.ts";
import { mention } from "../core/text.ts";
import { basePathOf, decodePath, isSitePath } from "../format/paths.ts";
import type { SearchRecord } from "../format/shapes.ts";
import type { PageText } from "../search/write/documents.ts";

/** One key for the ways of writing a page's path: `/a/`, `/a`, `/a.md`, `/a.html`, `/a/index.html`. */
export function pageKey(path: string): string {
  return path.normalize().replace(/(?:\/index|\/README(?=\.md))?(?:\.html?)?\.(?:md|html?)$|\/+$/, "");
}

export interface PageAddress {
  /** The paths that it may mean, most literal first. */
  readonly paths: readonly string[];
  readonly section: string | undefined;
}

/** Reads what an agent gave as a page: a path or a full URL, raw or percent-encoded, with the base path or without. */
export function parsePageAddress(given: string, siteUrls: readonly string[]): PageAddress {
  const refusal = (reason: string): Failure =>
    new Failure({
      code: "invalid_page_url",
      message: `${mention(given)} ${reason}.`,
      hint: "Give a url from search or list_pages.",
    });
  const [, origin, written = "", fragment] =
    /^((?:[a-z][a-z\d+.-]*:)?\/\/[^/?#]*)?([^?#]*)[^#]*(?:#(.*))?$/is.exec(given.trim()) ?? [];
  const hostOf = (url: string): string | undefined =>
    URL.canParse(url, "https://host") ? new URL(url, "https://host").host : undefined;
  if (origin && !siteUrls.some((url) => hostOf(url) === hostOf(origin))) throw refusal("is not on this site");
  if (!origin && !written && fragment) throw refusal("names a section and no page");

  const path = `/${written.replace(/^\.?\//, "")}`;
  const forms = [path, decodePath(path)];
  if (!forms.every(isSitePath)) throw refusal("is not a path within the site");
  const withoutBase = siteUrls
    .map(basePathOf)
    .flatMap((base) =>
      forms.flatMap((form) => (`${form}/`.startsWith(`${base}/`) ? [form.slice(base.length) || "/"] : [])),
    );
  // A file's name may hold # or ?, and the page list gives it raw.
  const paths = origin ? withoutBase : [...(isSitePath(given) ? [given] : []), ...forms, ...withoutBase];
  if (paths.length === 0) throw refusal("is not on this site");
  return { paths, section: fragment ? decodePath(fragment) : undefined };
}

/** Mira does not record where sections begin, so there each heading is looked for in the text. */
export function withSections(record: SearchRecord): PageText {
  if (record.sections) return { ...record, sections: record.sections };
  const headings = record.headings.slice(0, 200);
  // Mira keeps 1600 bytes of text, so later headings are all that is known of their sections.
  const text = [
    record.text,
    ...headings.flatMap((heading) => (record.text.includes(heading.text) ? [] : heading.text)),
  ].join(" ");
  const sections = headings
    .map(({ id, text: heading }) => ({
      id,
      start: text.indexOf(heading, 1),
      end: text.indexOf(heading, 1) + heading.length,
    }))
    .filter(({ start }) => start > 0)
    .sort((a, b) => a.start - b.start);
  return { ...record, text, sections };
}
