import { frontMatter } from "../../../format/copy.ts";
import { copyPath, LLMS_PATH, publicUrl } from "../../../format/paths.ts";
import type { Page, Site } from "../../site/site.ts";
import type { Emitter } from "../common/emitter.ts";

/** Writes the front matter of a page's copy. */
export function copyHeader(site: Site, { url, title, description, date }: Page): string {
  return frontMatter({
    title,
    url: publicUrl(site.info.url, url),
    index: publicUrl(site.info.url, LLMS_PATH),
    description,
    date,
  });
}

/** Writes each page's Markdown copy. */
export const copiesEmitter: Emitter = {
  audience: "foyer",
  emit({ site, cache }, output): void {
    if (!site.agents.twins) return;
    for (const page of site.pages) {
      const file = cache.memoize(`copy ${page.url}`, [page, site.info.url], () => ({
        path: copyPath(page.url),
        text: `${copyHeader(site, page)}${page.markdown}\n`,
      }));
      output(file);
    }
  },
};
