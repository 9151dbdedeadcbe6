import { MAX_FILE_BYTES } from "../../format/limits.ts";
import type { Findings } from "../findings.ts";
import { BuildMemory } from "../memory.ts";
import type { Output, Site } from "../site.ts";
import { collectionFiles } from "./collections.ts";
import { actionList, contentIndex, dataFiles, mediaList } from "./content.ts";
import { markdownCopies } from "./copies.ts";
import { llmsFiles } from "./llms.ts";
import { pageRecords } from "./records.ts";
import { searchFile } from "./search.ts";
import { writeSearchIndex } from "./search-index.ts";

export type Audience = "everyone" | "our_reader";

export interface Publishing {
  readonly output: Output;
  readonly audience?: Audience;
  readonly memory?: BuildMemory;
}

/** Makes the files that agents read. The largest go first, to be written while the index is made. */
export async function publish(
  site: Site,
  findings: Findings,
  { output, audience = "everyone", memory = BuildMemory.NONE }: Publishing,
): Promise<void> {
  const add: Output = (file) => {
    if ("text" in file && file.text.length * 3 > MAX_FILE_BYTES && Buffer.byteLength(file.text) > MAX_FILE_BYTES) {
      const message = `${file.path} is larger than 16 MB, so readers will refuse it.`;
      findings.warn({ code: "file_too_large", message, hint: "Split its source into several." });
    }
    output(file);
  };
  for (const copy of markdownCopies(site, memory)) add(copy);
  const collections = collectionFiles(site);
  const parts = new Map(collections.map(({ name, parts }) => [name, parts]));
  if (audience === "everyone") llmsFiles(site, parts).forEach(add);
  const pieces = new Set<string>();
  // Two pieces with the same text are one file.
  const addOnce: Output = (file) => {
    if (!pieces.has(file.path)) add(file);
    pieces.add(file.path);
  };
  collections.flatMap(({ files }) => files).forEach(addOnce);
  [...dataFiles(site), ...mediaList(site), ...actionList(site)].forEach(add);

  const records = await pageRecords(site, memory);
  if (audience === "everyone")
    add(
      searchFile(
        records.map(({ record }) => record),
        findings,
      ),
    );
  await writeSearchIndex(site, records, addOnce, memory);
  add(contentIndex(site, parts));
}
