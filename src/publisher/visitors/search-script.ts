import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { packageFile } from "../../core/package-file.ts";
import { languageOf } from "../../search/analysis/languages.ts";
import type { OutputFile, Site } from "../site.ts";

export const SEARCH_SCRIPT_PATH = "/_mira/search.js";

/** The script behind `<mira-search>`, with the stemmers of the site's languages. */
export function searchScriptFiles({ info, pages, collections }: Site): OutputFile[] {
  const tags = [...pages, ...collections.flatMap(({ entries }) => entries), info].map(({ lang }) => String(lang));
  const fileOf = (name: string): string => fileURLToPath(packageFile(`assets/${name}`));
  // English is in the script itself, and some languages have no stemmer.
  const stemmers = [...new Set(tags.map(languageOf))]
    .map((language) => `search-${language}.js`)
    .filter((name) => existsSync(fileOf(name)));
  return ["search.js", "search.LICENSE.txt", ...stemmers].map((name) => ({
    path: `/_mira/${name}`,
    copyOf: fileOf(name),
  }));
}
