import { Failure } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import { basePathOf, decodePath, isSitePath } from "../../format/paths.ts";

export interface PageAddress {
  /** The paths that it may mean, most literal first. */
  readonly paths: readonly string[];
  readonly section: string | undefined;
}

/** Reads what an agent gave as a page: a path or a full URL, raw or percent-encoded, with the base path or without. */
export function parsePageAddress(given: string, siteUrls: readonly string[]): PageAddress {
  const invalid = (reason: string): Failure =>
    new Failure({
      code: "invalid_page_url",
      message: `${mention(given)} ${reason}.`,
      hint: "Give a url from search or list_pages.",
    });
  // The groups are the scheme with the host, the path, and the fragment. A query string is skipped.
  const [, origin, written = "", fragment] =
    /^((?:[a-z][a-z\d+.-]*:)?\/\/[^/?#]*)?([^?#]*)[^#]*(?:#(.*))?$/is.exec(given.trim()) ?? [];
  const hostOf = (url: string): string | undefined =>
    URL.canParse(url, "https://host") ? new URL(url, "https://host").host : undefined;
  if (origin && !siteUrls.some((url) => hostOf(url) === hostOf(origin))) throw invalid("is not on this site");
  if (!origin && !written && fragment) throw invalid("names a section and no page");

  const path = `/${written.replace(/^\.?\//, "")}`;
  const forms = [path, decodePath(path)];
  if (!forms.every(isSitePath)) throw invalid("is not a path within the site");
  const withoutBase = siteUrls
    .map(basePathOf)
    .flatMap((base) =>
      forms.flatMap((form) => (`${form}/`.startsWith(`${base}/`) ? [form.slice(base.length) || "/"] : [])),
    );
  // A file's name may hold # or ?, and the page list gives it raw.
  const raw = isSitePath(given) ? [given] : [];
  const paths = origin ? withoutBase : [...raw, ...forms, ...withoutBase];
  if (paths.length === 0) throw invalid("is not on this site");
  return { paths, section: fragment ? decodePath(fragment) : undefined };
}
