import { parseAccept } from "hono/utils/accept";
import { copyPath } from "../format/paths.ts";
import type { SiteFiles } from "../reader/source.ts";

/** Whether a path may be a page's, and so be answered in more than one form. */
export function isPagePath(path: string): boolean {
  return /(?:\/|\.html?|\/[^/.]*|\.\d+)$/i.test(path);
}

export function prefersMarkdown(request: Request): boolean {
  // These are in the order of their quality, and then as they were written.
  const accepted = parseAccept(request.headers.get("accept") ?? "").filter(({ q }) => q > 0);
  const best = accepted.find(({ type }) => /^text\/(?:markdown|html)$/i.test(type));
  return best?.type.toLowerCase() === "text/markdown";
}

/** Finds the copy of the page at a path. Hosts serve `/a.html` at `/a` too. */
export async function copyAt(path: string, files: SiteFiles): Promise<string | undefined> {
  const page = path.replace(/(?<=\/)index\.html?$/i, "");
  const copy = await files.read(copyPath(page));
  if (copy || /(?:\/|\.html?)$/i.test(page)) return copy?.text;
  return (await files.read(copyPath(`${page}.html`)))?.text;
}
