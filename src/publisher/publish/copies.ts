import { copyPath, LLMS_PATH, publicUrl } from "../../format/paths.ts";
import type { BuildMemory } from "../memory.ts";
import type { OutputFile, Page, Site } from "../site.ts";

export function copyHeader(site: Site, { url, title, description, date }: Page): string {
  const header = Object.entries({
    title,
    url: publicUrl(site.info.url, url),
    description,
    date,
    index: publicUrl(site.info.url, LLMS_PATH),
  });
  const lines = header.flatMap(([key, value]) => (value === undefined ? [] : [`${key}: ${JSON.stringify(value)}\n`]));
  return `---\n${lines.join("")}---\n\n`;
}

export function* markdownCopies(site: Site, memory: BuildMemory): Generator<OutputFile> {
  for (const page of site.agents.twins ? site.pages : [])
    yield memory.recall(`copy ${page.url}`, [page, site.info.url], () => ({
      path: copyPath(page.url),
      text: `${copyHeader(site, page)}${page.markdown}\n`,
    }));
}
