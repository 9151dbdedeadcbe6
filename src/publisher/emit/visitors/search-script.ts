import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { packageFile } from "../../../core/package-file.ts";
import { languageOf } from "../../../search/analysis/languages.ts";
import type { Emitter } from "../common/emitter.ts";

function packagedAsset(name: string): string {
  return fileURLToPath(packageFile(`assets/${name}`));
}

/** Copies the script behind `<mira-search>`, with the stemmers of the site's languages. */
export const searchScriptEmitter: Emitter = {
  audience: "visitors",
  emit({ site, visitors }, output): void {
    if (!visitors.hasSearchBox) return;
    const entries = site.collections.flatMap((collection) => collection.entries);
    const languages = new Set([...site.pages, ...entries, site.info].map(({ lang }) => languageOf(String(lang))));
    // English is in the script itself, and some languages have no stemmer.
    const stemmers = [...languages]
      .map((language) => `search-${language}.js`)
      .filter((name) => existsSync(packagedAsset(name)));
    for (const name of ["search.js", "search.LICENSE.txt", ...stemmers]) {
      output({ path: `/_mira/${name}`, copyOf: packagedAsset(name) });
    }
  },
};
