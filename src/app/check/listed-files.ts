import { childOf, isList, type Json, type JsonObject, withoutKeys } from "../../core/json.ts";
import { mention } from "../../core/text.ts";
import * as paths from "../../format/paths.ts";
import { pieceName } from "../../format/piece-name.ts";
import * as shapes from "../../format/shapes.ts";
import { type Deployment, sampleOf } from "./deployment.ts";

async function requirePiece(site: Deployment, name: string): Promise<string | undefined> {
  const text = await site.require(paths.piecePath(name));
  if (text === undefined || pieceName(text) === name) return text;
  site.faults.add("damaged_file", paths.piecePath(name), "it is not the file that the build wrote");
  return undefined;
}

/** The index's pieces are there, and hold the same pages as search.json. */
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
  const others = [...manifest.terms, ...manifest.words, ...manifest.pages];
  await site.each(sampleOf(others, limit), ([, name]) => requirePiece(site, name));
  await site.each(sampleOf(manifest.texts, limit), async ([, name]) => {
    const piece = await requirePiece(site, name);
    const documents = piece && records && site.parse(paths.piecePath(name), piece, shapes.pieceFiles.texts);
    for (const { url, title, text } of documents || []) {
      const record = byUrl.get(url ?? "");
      // Either may hold only the start of a very long page.
      const length =
        record?.shortened || text.length > 1_000_000 ? Math.min(text.length, record?.text.length ?? 0) : undefined;
      const isSame = record?.title === title && record.text.slice(0, length) === text.slice(0, length);
      if (url !== null && !isSame) differs(`on ${mention(url)}`);
    }
  });
  if (records && manifest.page_count !== records.length) differs("in their number of pages");
}

/** Collections and data files are there. Gives the fields of a page's entry as text, where they are known. */
export async function checkContent(
  site: Deployment,
  content: shapes.ContentIndex,
  limit: number,
): Promise<(url: string) => string | undefined> {
  const fields = new Map<Json | undefined, string>();
  let entriesRead = 0;
  const remember = (entries: readonly JsonObject[] = []): void => {
    entriesRead += entries.length;
    for (const entry of entries) fields.set(entry.url, JSON.stringify(withoutKeys(entry, ["markdown"])));
  };
  const readPart = async (part: string): Promise<void> => {
    const text = await requirePiece(site, part);
    if (text) remember(site.parse(paths.piecePath(part), text, shapes.collectionFile));
  };
  await site.each(sampleOf(content.collections, limit), async ({ name, parts, count }) => {
    if (parts) return site.each(sampleOf(parts, limit), readPart);
    const path = paths.collectionPath(name);
    const entries = await site.requireJson(path, shapes.collectionFile);
    remember(entries);
    if (entries && typeof count === "number" && entries.length !== count)
      site.faults.add(
        "stale_file",
        path,
        `${paths.CONTENT_PATH} counts ${count} entries, and it has ${entries.length}`,
      );
  });
  await site.each(sampleOf(content.data, limit), ({ name }) => site.requireJson(paths.dataPath(name), shapes.dataFile));
  const listed = content.collections.reduce((sum, { count }) => sum + Number(count), 0);
  return (url) => fields.get(url) ?? (entriesRead >= listed ? "" : undefined);
}

export async function checkMedia(site: Deployment, limit: number): Promise<void> {
  const media = (await site.requireJson(paths.MEDIA_PATH, shapes.mediaFile)) ?? [];
  const sources = media
    .flatMap(({ formats }) => (isList(formats) ? formats.map((format) => childOf(format, "src")) : []))
    .filter((source) => typeof source === "string");
  await checkPresent(site, sampleOf(sources, limit));
}

/** For files that are only fetched, not read. */
export async function checkPresent(site: Deployment, files: readonly string[]): Promise<void> {
  await site.each(files, async (path) => {
    const { status = 0, headers } = (await site.get(path, 1)) ?? {};
    if ([403, 404, 410].includes(status)) site.faults.add("missing_file", path);
    else if (status === 200 && headers?.["content-type"]?.includes("text/html")) site.faults.add("fallback_page", path);
  });
}
