import { childOf, isList, type Json, type JsonObject, withoutKeys } from "../../core/json.ts";
import * as paths from "../../format/paths.ts";
import { pieceName } from "../../format/piece-name.ts";
import * as shapes from "../../format/shapes.ts";
import { type Deployment, sampleOf } from "./deployment.ts";

export async function requirePiece(site: Deployment, name: string): Promise<string | undefined> {
  const text = await site.require(paths.piecePath(name));
  if (text === undefined || pieceName(text) === name) return text;
  site.faults.add("damaged_file", paths.piecePath(name), "it is not the file that the build wrote");
  return undefined;
}

/**
 * Checks that collections and data files are served. Returns a lookup from a page's URL to its entry's fields as text,
 * which gives "" for a page with no entry, and undefined if the entry may not have been sampled.
 */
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
  await site.forEach(sampleOf(content.collections, limit), async ({ name, parts, count }) => {
    if (parts) return site.forEach(sampleOf(parts, limit), readPart);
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
  await site.forEach(sampleOf(content.data, limit), async ({ name, parts }) => {
    if (parts) await site.forEach(sampleOf(parts, limit), (part) => requirePiece(site, part));
    else await site.requireJson(paths.dataPath(name), shapes.dataFile);
  });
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

/** Checks that files are served, without reading them. */
export async function checkPresent(site: Deployment, files: readonly string[]): Promise<void> {
  await site.forEach(files, async (path) => {
    const { status = 0, headers } = (await site.get(path, 1)) ?? {};
    if ([403, 404, 410].includes(status)) site.faults.add("missing_file", path);
    else if (status === 200 && headers?.["content-type"]?.includes("text/html")) site.faults.add("fallback_page", path);
  });
}
