import { posix } from "node:path";
import { decodePath, linkTo } from "../../format/paths.ts";
import { type FileNames, findByName } from "./file-names.ts";

/**
 * How authors write links. In both styles a relative link may name another page's source file. The `github` style also
 * allows a source file's path from the root or without its extension, and GitHub's ids for headings.
 */
export type LinkStyle = "browser" | "github";

/** The addresses that the site will have. They are known before any page is rendered. */
export interface SiteMap {
  readonly basePath: string;
  readonly linkStyle: LinkStyle;
  /** The URL of each page, by its source file's name in Unicode's composed form. */
  readonly urlByFile: Pick<ReadonlyMap<string, string>, "get">;
  readonly paths: Pick<ReadonlySet<string>, "has">;
  readonly names: FileNames;
  /** In an Obsidian vault, any link may give a file's name alone. */
  readonly isVault: boolean;
}

/** An address within the site, split at its query or fragment. */
export interface Target {
  /** Decoded, and without the base path. */
  readonly path: string;
  readonly suffix: string;
}

export function createSiteMap(
  facts: Omit<SiteMap, "urlByFile" | "paths">,
  pages: readonly { readonly file: string; readonly url: string }[],
  otherPaths: readonly string[],
): SiteMap {
  return {
    ...facts,
    // Names are normalized, because macOS and editors disagree on how to store é.
    urlByFile: new Map(pages.map(({ file, url }) => [file.normalize(), url])),
    paths: new Set([...pages.map(({ url }) => url), ...otherPaths]),
  };
}

export function isExternal(url: string): boolean {
  return /^(?:[a-z][a-z\d+.-]*:|\/\/)/i.test(url.trim());
}

export function splitUrl(url: string): Target {
  const [, path = "", suffix = ""] = /^([^?#]*)(.*)$/s.exec(url.trim()) ?? [];
  return { path: decodePath(path), suffix };
}

export function hasPath({ paths }: SiteMap, path: string): boolean {
  return paths.has(path) || paths.has(`${path}/`);
}

export function hrefOfTarget({ basePath }: SiteMap, { path, suffix }: Target): string {
  return linkTo(basePath + path) + suffix;
}

/** Removes the base path from a root-relative path, if its author included it. */
export function withoutBasePath(map: SiteMap, path: string): string {
  const { basePath } = map;
  const hasBase = basePath !== "" && `${path}/`.startsWith(`${basePath}/`) && !hasPath(map, path);
  return hasBase ? path.slice(basePath.length) || "/" : path;
}

/** Resolves a path as a browser would on the page at `pageUrl`. */
export function resolveFromPage(map: SiteMap, path: string, pageUrl: string): string {
  if (!path) return pageUrl;
  if (path.startsWith("/")) return withoutBasePath(map, path);
  const folder = pageUrl.slice(0, pageUrl.lastIndexOf("/") + 1);
  const endsInDots = /(?:^|\/)\.\.?$/.test(path);
  return posix.join(folder, endsInDots ? `${path}/` : path);
}

/** Finds the file that a link in a vault names without its folder. */
export function fileInVault({ isVault, names }: SiteMap, path: string, linkingFile: string): string | undefined {
  return isVault && path ? findByName(names, path, linkingFile) : undefined;
}

/** Finds the page at the address that other generators would give it, such as `setup.html` for `setup.md`. */
function urlOfHtmlName(map: SiteMap, file: string): string | undefined {
  const stem = /^(.*)\.html?$/i.exec(file)?.[1];
  if (stem === undefined) return undefined;
  const source = ["md", "mdx", "markdown"].map((extension) => map.urlByFile.get(`${stem}.${extension}`)).find(Boolean);
  // A README is its folder's index.html.
  const url = posix.join("/", stem.replace(/(?:^|\/)index$/, ""), "/");
  return source ?? (map.linkStyle === "github" && !file.startsWith("..") && map.paths.has(url) ? url : undefined);
}

/** Finds the URL of the page whose source file a link names, such as `../setup.md`. */
export function urlOfSourceFile(map: SiteMap, path: string, linkingFile: string): string | undefined {
  const isGitHubStyle = map.linkStyle === "github";
  if (!path || (path.startsWith("/") && !isGitHubStyle)) return undefined;
  const file = posix.join(path.startsWith("/") ? "." : posix.dirname(linkingFile), path).normalize();
  const exact = map.urlByFile.get(file);
  if (exact || !isGitHubStyle) return exact;
  const url = posix.join("/", file, "/");
  return !file.startsWith("..") && map.paths.has(url) ? url : undefined;
}

/** Guesses the page that a link means, once it is known to name no page and no file exactly. */
export function guessedUrl(map: SiteMap, path: string, linkingFile: string): string | undefined {
  const local = withoutBasePath(map, path);
  const file = posix.join(local.startsWith("/") ? "." : posix.dirname(linkingFile), local).normalize();
  return urlOfHtmlName(map, file) ?? map.urlByFile.get(fileInVault(map, path, linkingFile)?.normalize() ?? "");
}
