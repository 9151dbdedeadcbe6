import type { ListedPage, OrderRow } from "../layout/pieces.ts";
import { LAST, type StoredIndex } from "./stored-index.ts";

/** The part of a list that a caller can use. */
export interface ListWindow {
  readonly offset: number;
  readonly limit: number;
  /** The most that the items may take as JSON. */
  readonly bytes: number;
}

/** The items from a window's offset, which are at least those that fit in it, and the length of the whole list. */
export interface ListPart<Item> {
  readonly items: readonly Item[];
  readonly total: number;
}

export function partOf<Item>(all: readonly Item[], { offset, limit }: ListWindow): ListPart<Item> {
  return { items: all.slice(offset, offset + limit), total: all.length };
}

function jsonLength(pages: readonly ListedPage[]): number {
  return JSON.stringify(pages, ["url", "title", "description"]).length - 1;
}

/** The start of the whole list is asked for most. One piece usually fills it, and then `order` need not be loaded. */
async function startOfList(index: StoredIndex, window: ListWindow): Promise<ListPart<ListedPage> | undefined> {
  const { order, page_count: total } = index.manifest;
  const items = order && (await index.pagesIn(order.first));
  return items && (items.length >= window.limit || jsonLength(items) > window.bytes) ? { items, total } : undefined;
}

/** Lists the pages whose URLs begin with a prefix, in the site's own order, and loads as few pieces as it can. */
export async function listPages(index: StoredIndex, prefix: string, window: ListWindow): Promise<ListPart<ListedPage>> {
  const start = prefix === "/" && window.offset === 0 ? await startOfList(index, window) : undefined;
  if (start) return start;
  const order = await index.order();
  if (!order) return partOf(await index.pages(prefix), window);
  const rows = order.filter(([, , least, greatest]) => greatest >= prefix && least <= prefix + LAST);
  const isMixed = ([, , least, greatest]: OrderRow): boolean =>
    !least.startsWith(prefix) || !greatest.startsWith(prefix);
  // A piece that has other pages too must be loaded to be counted. If many do, the pieces by URL cost less.
  const mixed = rows.filter(isMixed).length;
  if (mixed > 0 && (await index.piecesUnder(prefix)) <= mixed) return partOf(await index.pages(prefix), window);

  const pagesOf = async ([name]: OrderRow): Promise<ListedPage[]> =>
    (await index.pagesIn(name)).filter(({ url }) => url.startsWith(prefix));
  const counts = await Promise.all(rows.map(async (row) => (isMixed(row) ? (await pagesOf(row)).length : row[1])));
  const items: ListedPage[] = [];
  let total = 0;
  let bytes = 0;
  for (const [at, row] of rows.entries()) {
    const skipped = Math.max(0, window.offset - total);
    const count = counts[at] ?? 0;
    total += count;
    if (skipped >= count || items.length >= window.limit || bytes > window.bytes) continue;
    const pages = (await pagesOf(row)).slice(skipped);
    items.push(...pages);
    bytes += jsonLength(pages);
  }
  return { items, total };
}
