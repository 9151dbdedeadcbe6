import { MAX_FILE_BYTES } from "../../format/limits.ts";
import { LLMS_FULL_PATH, SEARCH_PATH } from "../../format/paths.ts";
import type { Findings } from "../findings.ts";
import type { OutputFile, Site } from "../site.ts";
import { actionList, collectionFiles, contentIndex, dataFiles, mediaList } from "./content.ts";
import { markdownCopies } from "./copies.ts";
import { llmsFiles } from "./llms.ts";
import { searchIndex } from "./search.ts";

const EMITTERS = [
  markdownCopies,
  searchIndex,
  contentIndex,
  collectionFiles,
  dataFiles,
  mediaList,
  actionList,
  llmsFiles,
];

/** The files that agents read. */
export function publish(site: Site, findings: Findings): OutputFile[] {
  const files = EMITTERS.flatMap((emit) => emit(site));
  for (const file of files) {
    if (!("text" in file) || file.path === LLMS_FULL_PATH) continue;
    if (Buffer.byteLength(file.text) > MAX_FILE_BYTES) {
      const message = `${file.path} is larger than 16 MB, so readers will refuse it.`;
      findings.warn({ code: "file_too_large", message, hint: "Split its source into several." });
    } else if (file.path === SEARCH_PATH && file.text.includes('"shortened":true')) {
      const message = "The site's text passes 16 MB, so search covers only the start of the longest pages.";
      findings.warn({ code: "search_shortened", message, hint: "They can still be read whole." });
    }
  }
  return files;
}
