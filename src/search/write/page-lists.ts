import type { DirectoryRow, ListedPage, Manifest, OrderRow } from "../layout/pieces.ts";
import { directoryOf, type PieceStore, splitBySize } from "./chunks.ts";

/** In characters. One piece fills a tool's result. */
const PIECE_SIZE = 50_000;

/** Estimates the length of a row's JSON. */
function listingSize({ url, title, description }: ListedPage): number {
  return 50 + url.length + title.length + (description?.length ?? 0);
}

function storeOrder(byUrl: readonly ListedPage[], store: PieceStore): Manifest["order"] {
  const inOrder = byUrl.toSorted((a, b) => a.order - b.order);
  const orderRows = splitBySize(inOrder, PIECE_SIZE, listingSize).map(({ rows }): OrderRow => {
    const urls = rows.map(({ url }) => url).sort();
    return [store("pages", rows), rows.length, urls[0] ?? "", urls.at(-1) ?? ""];
  });
  return { rows: store("order", orderRows), first: orderRows[0]?.[0] ?? "" };
}

/**
 * Stores the pages by URL, to look them up, and in the site's own order, to list them. Where the two orders agree, so
 * do the pieces' names, and nothing is stored twice.
 */
export function storePageLists(byUrl: readonly ListedPage[], store: PieceStore): Pick<Manifest, "pages" | "order"> {
  const pageRows = splitBySize(byUrl, PIECE_SIZE, listingSize).map(
    ({ firstRow, start, rows }): DirectoryRow<string> => [firstRow.url, store("pages", rows), start],
  );
  return {
    pages: directoryOf(pageRows, store),
    order: pageRows.length > 1 ? storeOrder(byUrl, store) : undefined,
  };
}
