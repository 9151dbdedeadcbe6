import type { Paginated } from "./wire/common.ts";

type List<Item> = (page: { readonly cursor?: string; readonly limit: number }) => Promise<Paginated<Item>>;

/** The items of each page of a list in turn. */
export async function* pagesOf<Item>(list: List<Item>): AsyncGenerator<Item[]> {
  let cursor: string | undefined;
  do {
    const page = await list({ cursor, limit: 100 });
    yield page.items;
    cursor = page.next_cursor;
  } while (cursor);
}

/** A whole list. One page is not enough, whatever its limit, since a page of large items ends early. */
export async function allOf<Item>(list: List<Item>): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of pagesOf(list)) items.push(...page);
  return items;
}
