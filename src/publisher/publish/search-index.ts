import { INDEX_PATH, piecePath } from "../../format/paths.ts";
import { pieceName } from "../../format/piece-name.ts";
import { entryDocuments } from "../../search/write/documents.ts";
import { Indexer, type PieceStore } from "../../search/write/indexer.ts";
import { plainTextOf } from "../markdown/plain-text.ts";
import type { BuildMemory } from "../memory.ts";
import type { Output, Site } from "../site.ts";
import { byName } from "./content.ts";
import type { PageRecord } from "./records.ts";

export async function writeSearchIndex(
  site: Site,
  records: readonly PageRecord[],
  output: Output,
  memory: BuildMemory,
): Promise<void> {
  const entries = byName(site.collections).flatMap(({ name, entries: all }) =>
    memory.recall(`entries ${name}`, [memory.tokenFor(`entries ${name}`, [all, site.info])], () =>
      entryDocuments(name, all, site.info, (markdown) => plainTextOf(markdown).text),
    ),
  );
  const pages = records.map(({ record: { url, title, description }, document }) => ({
    listing: { url, title, description },
    document,
  }));
  const store: PieceStore = (kind, piece) => {
    const encode = (): { name: string; text: string } => {
      const text = JSON.stringify(piece);
      return { name: pieceName(text), text };
    };
    const [first] = piece;
    // Texts are most of the index, and an edit changes few of their pieces.
    const key = kind === "texts" && first && "text" in first && `texts ${first.url} ${first.collection} ${first.slug}`;
    const { name, text } = key ? memory.recall(key, piece, encode) : encode();
    output({ path: piecePath(name), text });
    return name;
  };
  const manifest = await memory.recall("indexer", [], () => new Indexer()).index({ pages, entries }, store);
  output({ path: INDEX_PATH, text: JSON.stringify(manifest) });
}
