export const CONFIG_FILE = "mira.config.json";

// Paths here start at the site's root, leave out the base path, and are not percent-encoded.
export const SEARCH_PATH = "/_mira/search.json";
export const CONTENT_PATH = "/_mira/content.json";
export const ACTIONS_PATH = "/_mira/actions.json";
export const INDEX_FOLDER = "/_mira/index";
export const INDEX_PATH = "/_mira/index/manifest.json";
export const MEDIA_PATH = "/media.json";
/** Where a site's own handler serves MCP, and the page that its links for actions open. */
export const MCP_PATH = "/mcp";
export const CONFIRM_PATH = "/mcp/confirm";
export const LLMS_PATH = "/llms.txt";
export const LLMS_FULL_PATH = "/llms-full.txt";

export function collectionPath(name: string): string {
  return `/_mira/collections/${name}.json`;
}

/** A piece of the index, or a part of a collection. Its name is a hash of its text. */
export function piecePath(name: string): string {
  return `${INDEX_FOLDER}/${name}.json`;
}

/** Whether a path is a piece's, under any base path. */
export function isPiecePath(path: string): boolean {
  return path.includes(`${INDEX_FOLDER}/`) && !path.endsWith(INDEX_PATH);
}

export function dataPath(name: string): string {
  return `/_mira/data/${name}.json`;
}

/** Whether a collection or a data file may have this name. */
export function isContentName(name: string): boolean {
  return /^[A-Za-z0-9_-]{1,100}$/.test(name);
}

/** Where a page's Markdown copy is. */
export function copyPath(pageUrl: string): string {
  return pageUrl === "/" ? "/index.md" : `${pageUrl.replace(/\/$/, "")}.md`;
}

/** The file that a static host serves for a page. */
export function htmlPath(pageUrl: string): string {
  return pageUrl.endsWith(".html") ? pageUrl : `${pageUrl.replace(/\/$/, "")}/index.html`;
}

/** One key for the ways of writing a page's path: `/a/`, `/a`, `/a.md`, `/a.html`, `/a/index.html`. */
export function pageKey(path: string): string {
  return path.normalize().replace(/(?:\/index|\/README(?=\.md))?(?:\.html?)?\.(?:md|html?)$|\/+$/, "");
}

/** Whether a path stays inside the site on every host and file system. */
export function isSitePath(path: string): boolean {
  return (
    path.startsWith("/") &&
    path.isWellFormed() &&
    !/[\\\p{Cc}]|\/\/|(?:\/|%2f)(?:\.|%2e){1,2}(?:\/|%2f|%5c|$)/iu.test(path)
  );
}

function percentEncode(character: string): string {
  if (character === "(") return "%28";
  if (character === ")") return "%29";
  return encodeURIComponent(character);
}

/** Encodes only what would end or break a link, so that `/меню/` stays readable. S3 reads a raw `+` as a space. */
export function linkTo(path: string): string {
  return path.replace(/[\s%#?"<>\\^`{|}()[\]+]/g, percentEncode);
}

/** Percent-decodes, leaving text with a bare `%` as it is. */
export function decodePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** The path under which a site is served, decoded: "" or "/kettle". */
export function basePathOf(siteUrl: string | null | undefined): string {
  return siteUrl && URL.canParse(siteUrl) ? decodePath(new URL(siteUrl).pathname).replace(/\/+$/, "") : "";
}

/** A link to a site path: absolute if the site has an address. */
export function publicUrl(siteUrl: string | null | undefined, path: string): string {
  const root = siteUrl?.replace(/\/+$/, "").replace(/[()+]/g, percentEncode) ?? "";
  return root + linkTo(path);
}
