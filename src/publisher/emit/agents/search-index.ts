import { mention } from "../../../core/text.ts";
import { INDEX_PATH, piecePath } from "../../../format/paths.ts";
import { pieceName } from "../../../format/piece-name.ts";
import type { PieceStore } from "../../../search/write/chunks.ts";
import { MAX_TEXT_LENGTH } from "../../../search/write/documents.ts";
import { Indexer } from "../../../search/write/indexer.ts";
import type { BuildCache } from "../../base/cache.ts";
import type { SearchText } from "../../convert/search-text.ts";
import type { Findings } from "../../site/findings.ts";
import type { Output } from "../../site/output-file.ts";
import type { Emitter } from "../common/emitter.ts";
import { searchDocuments, searchTexts } from "../common/search-documents.ts";
import { countOn } from "./term-counts.ts";

/** Returns a store that writes each piece of the index to a file named by its content. */
function pieceStore(cache: BuildCache, output: Output): PieceStore {
  const written = new Set<string>();
  return (kind, piece) => {
    const encode = (): { name: string; text: string } => {
      const text = JSON.stringify(piece);
      return { name: pieceName(text), text };
    };
    // Only pieces of text are cached. They are most of the index, and an edit changes few of them.
    const [first] = piece;
    const isText = kind === "texts" && first !== undefined && "sections" in first;
    const { name, text } = isText
      ? cache.memoize(`texts ${first.url} ${first.collection} ${first.slug} ${first.first}`, piece, encode)
      : encode();
    if (!written.has(name)) output({ path: piecePath(name), text });
    written.add(name);
    return name;
  };
}

function warnIfCut({ record }: SearchText, findings: Findings): void {
  if (record.text.length <= MAX_TEXT_LENGTH) return;
  findings.warn({
    code: "search_shortened",
    message: `Only the first ${MAX_TEXT_LENGTH.toLocaleString("en")} characters of ${mention(record.url)} can be searched.`,
    hint: "Split the page to have the rest searched too.",
  });
}

/** Writes the search index that Foyer's reader and `<mira-search>` fetch in pieces. */
export const searchIndexEmitter: Emitter = {
  audience: "foyer",
  async emit(context, output): Promise<void> {
    const texts = await searchTexts(context);
    for (const text of texts) warnIfCut(text, context.findings);
    const pages = texts.map(({ record: { url, title, description }, document }) => ({
      listing: { url, title, description },
      document,
    }));
    const { entries, standings, outline } = await searchDocuments(context);
    // An indexer remembers the word counts of each document, so one is kept for all builds.
    const { cache, threads } = context;
    const indexer = cache.memoize("indexer", [], () => new Indexer({ isUsedOnce: !cache.isEnabled }));
    const manifest = await indexer.index(
      { pages, entries, standings, mainLanguage: outline.languages.main },
      pieceStore(cache, output),
      countOn(threads),
    );
    output({ path: INDEX_PATH, text: JSON.stringify(manifest) });
  },
};
