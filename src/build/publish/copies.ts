import { copyPath, publicUrl } from "../../format/paths.ts";
import type { BuildMemory } from "../memory.ts";
import type { OutputFile, Page, Site } from "../site.ts";

/** A page's Markdown copy, with its front matter. */
export function copyText(site: Site, { url, title, description, date, markdown }: Page): string {
  const header = Object.entries({ title, url: publicUrl(site.info.url, url), description, date });
  const lines = header.flatMap(([key, value]) => (value === undefined ? [] : [`${key}: ${JSON.stringify(value)}\n`]));
  return `---\n${lines.join("")}---\n\n${markdown}\n`;
}

export function* markdownCopies(site: Site, memory: BuildMemory): Generator<OutputFile> {
  for (const page of site.agents.twins ? site.pages : [])
    yield memory.recall(`copy ${page.url}`, [page, site.info.url], () => ({
      path: copyPath(page.url),
      text: copyText(site, page),
    }));
}
