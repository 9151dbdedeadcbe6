import { mention } from "../../core/text.ts";
import { FIELD_SEPARATOR } from "../../format/copy.ts";
import * as paths from "../../format/paths.ts";
import * as shapes from "../../format/shapes.ts";
import { type Deployment, sampleOf } from "./deployment.ts";
import { requirePiece } from "./listed-files.ts";

type Row = readonly [unknown, string, ...number[]];
type Directory = readonly Row[] | { readonly rows: readonly Row[]; readonly nested: boolean };

/** What a piece of either version holds of one document. */
interface IndexedText {
  readonly url: string | null;
  readonly title: string;
  readonly texts: readonly string[];
}

/** Lists the names of a sample of a directory's pieces. Those that hold a nested directory are checked on the way. */
async function sampledPieces(site: Deployment, directory: Directory, limit: number): Promise<string[]> {
  const { rows, nested } = "rows" in directory ? directory : { rows: directory, nested: false };
  const names = sampleOf(rows, limit).map(([, name]) => name);
  if (!nested) return names;
  const inner: string[] = [];
  await site.forEach(names, async (name) => {
    const piece = await requirePiece(site, name);
    const innerRows: readonly Row[] =
      (piece && site.parse(paths.piecePath(name), piece, shapes.pieceFiles.directory)) || [];
    inner.push(...innerRows.map(([, innerName]) => innerName));
  });
  return sampleOf(inner.sort(), limit);
}

/** Lists the names of the pieces that hold the pages in the site's own order. */
async function orderedPieces(site: Deployment, name: string): Promise<string[]> {
  const piece = await requirePiece(site, name);
  const rows = (piece && site.parse(paths.piecePath(name), piece, shapes.pieceFiles.order)) || [];
  return rows.map(([inner]) => inner);
}

function textsIn(site: Deployment, name: string, piece: string, version: number): IndexedText[] {
  const path = paths.piecePath(name);
  if (version === 1) {
    const documents = site.parse(path, piece, shapes.version1TextsFile) ?? [];
    return documents.map(({ url, title, text }) => ({ url, title, texts: [text] }));
  }
  const parts = site.parse(path, piece, shapes.pieceFiles.texts) ?? [];
  // The index words an entry's fields in its own way, so only what follows them can be compared.
  const afterFields = ({ text }: { text: string }): string => text.slice(text.lastIndexOf(FIELD_SEPARATOR) + 1).trim();
  return parts.map(({ url, title, sections }) => ({ url, title, texts: sections.map(afterFields) }));
}

function isSamePage(record: shapes.SearchRecord | undefined, { title, texts }: IndexedText): boolean {
  // A page that equals another has neither a title nor a text of its own in the index.
  if (!record || texts.length === 0) return record !== undefined;
  return record.title === title && (record.shortened === true || texts.every((text) => record.text.includes(text)));
}

/** Checks that the index's pieces are served, and hold the same pages as search.json. */
export async function checkIndex(
  site: Deployment,
  records: readonly shapes.SearchRecord[] | undefined,
  limit: number,
): Promise<void> {
  const manifest = await site.requireJson(paths.INDEX_PATH, shapes.manifestFile);
  if (!manifest) return;
  const differs = (how: string): void =>
    site.faults.add("stale_file", paths.INDEX_PATH, `it and ${paths.SEARCH_PATH} differ ${how}`);
  const byUrl = new Map(records?.map((record) => [record.url, record]));

  const others = "standings" in manifest && manifest.standings ? [manifest.standings] : [];
  for (const directory of [manifest.terms, manifest.words, manifest.pages])
    others.push(...(await sampledPieces(site, directory, limit)));
  if ("order" in manifest && manifest.order)
    others.push(...sampleOf(await orderedPieces(site, manifest.order.rows), limit));
  await site.forEach(sampleOf([...new Set(others)], limit), (name) => requirePiece(site, name));
  await site.forEach(await sampledPieces(site, manifest.texts, limit), async (name) => {
    const piece = await requirePiece(site, name);
    if (!piece || !records) return;
    for (const indexed of textsIn(site, name, piece, manifest.version)) {
      if (indexed.url !== null && !isSamePage(byUrl.get(indexed.url), indexed)) differs(`on ${mention(indexed.url)}`);
    }
  });
  if (records && manifest.page_count !== records.length) differs("in their number of pages");
}
