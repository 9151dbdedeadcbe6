import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { packageFile } from "../../../core/package-file.ts";
import { stemmerLanguage } from "../../../search/analysis/languages.ts";
import type { Emitter } from "../common/emitter.ts";
import { searchDocuments } from "../common/search-documents.ts";

function packagedAsset(name: string): string {
  return fileURLToPath(packageFile(`assets/${name}`));
}

/** Copies the script behind `<mira-search>`, with the stemmers of the site's languages. */
export const searchScriptEmitter: Emitter = {
  audience: "visitors",
  async emit(context, output): Promise<void> {
    if (!context.visitors.hasSearchBox) return;
    const { outline } = await searchDocuments(context);
    const languages = new Set(outline.languages.all.map(({ language }) => stemmerLanguage(language)));
    // English is in the script itself, and some languages have no stemmer.
    const stemmers = [...languages]
      .map((language) => `search-${language}.js`)
      .filter((name) => existsSync(packagedAsset(name)));
    for (const name of ["search.js", "search.LICENSE.txt", ...stemmers]) {
      output({ path: `/_mira/${name}`, copyOf: packagedAsset(name) });
    }
  },
};
