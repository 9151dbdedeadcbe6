import { stemmerLanguage } from "../analysis/languages.ts";
import type { SearchDocument } from "../layout/document.ts";
import type { Directory, DirectoryRow, DocumentPart, StoredSection } from "../layout/pieces.ts";
import { slotOf } from "../layout/postings.ts";
import type { Standing } from "../organize/standing.ts";
import { directoryOf, eachChunk, type PieceStore, splitBySize } from "./chunks.ts";
import { storedSections } from "./sections.ts";

/** In characters. A search fetches about a dozen of these. */
const PIECE_SIZE = 8000;

/** Keeps each document's parts for the next build, whose store can then tell which pieces are unchanged. */
export type KeptParts = WeakMap<SearchDocument, readonly DocumentPart[]>;

// These estimate the length of a row's JSON.

function sectionSize({ id = "", path = [], text, next = "" }: StoredSection): number {
  return 30 + id.length + path.join("...").length + text.length + next.length;
}

function partSize({ url, title, description = "", sections }: DocumentPart): number {
  const own = 60 + (url?.length ?? 0) + title.length + description.length;
  return sections.reduce((sum, section) => sum + sectionSize(section), own);
}

function splitIntoParts(document: SearchDocument, language: string): DocumentPart[] {
  const { url, collection, slug, title, description } = document;
  return splitBySize(storedSections(document), PIECE_SIZE, sectionSize).map(({ start, rows }) => ({
    url,
    collection,
    slug,
    title,
    description: (start === 0 && description) || undefined,
    language,
    first: start,
    sections: rows,
  }));
}

function partsOf(document: SearchDocument, standing: Standing | undefined, kept?: KeptParts): readonly DocumentPart[] {
  // A document that equals another needs only its address.
  if (standing?.sameAs) return [{ url: document.url, title: "", language: "", first: 0, sections: [] }];
  const language = stemmerLanguage(standing?.language ?? "");
  const known = kept?.get(document);
  const parts = known?.[0]?.language === language ? known : splitIntoParts(document, language);
  kept?.set(document, parts);
  return parts;
}

/** Stores the text that hits and snippets are made from. Each piece is stored before the next is made. */
export function storeTexts(
  documents: readonly SearchDocument[],
  standings: ReadonlyMap<SearchDocument, Standing>,
  store: PieceStore,
  kept?: KeptParts,
): Directory<number> {
  function* eachPart(): Generator<{ slot: number; part: DocumentPart }> {
    for (const [number, document] of documents.entries()) {
      for (const part of partsOf(document, standings.get(document), kept))
        yield { slot: slotOf(number, part.first), part };
    }
  }
  const directoryRows: DirectoryRow<number>[] = [];
  for (const { firstRow, rows } of eachChunk(eachPart(), PIECE_SIZE, ({ part }) => partSize(part))) {
    const parts = rows.map(({ part }) => part);
    directoryRows.push([firstRow.slot, store("texts", parts)]);
  }
  return directoryOf(directoryRows, store);
}
