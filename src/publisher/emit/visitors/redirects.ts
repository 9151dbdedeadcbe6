import { decodePath, htmlPath } from "../../../format/paths.ts";
import { escapeHtml, openTag } from "../../html/tags.ts";
import type { SiteInfo } from "../../site/site.ts";
import { hrefOf } from "../../theme/theme.ts";
import type { Emitter } from "../common/emitter.ts";

/** Writes a page that refreshes to the new address, since a static host cannot be asked for a real redirect. */
export const redirectsEmitter: Emitter = {
  audience: "visitors",
  emit({ site, visitors }, output): void {
    for (const { from, to } of visitors.redirects) output({ path: htmlPath(from), text: redirectHtml(site.info, to) });
  },
};

function redirectHtml(site: SiteInfo, to: string): string {
  const href = to.replace(/^\/[^?#]*/, (path) => hrefOf(site, decodePath(path)));
  const refresh = openTag("meta", { "http-equiv": "refresh", content: `0; url=${href}` });
  const link = `${openTag("a", { href })}${escapeHtml(href)}</a>`;
  return `<!doctype html>\n<meta charset="utf-8">\n<title>Moved</title>\n${refresh}\n${link}\n`;
}
