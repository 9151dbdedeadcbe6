import type { Sql } from "./sql.ts";

export function isRead({ text }: Sql): boolean {
  return /^\s*select/.test(text);
}

/**
 * Lets equal reads of one event-loop turn share a query, as a busy key's checks are. It is no cache: the query starts after
 * each of its callers asked, so none gets an answer from before its question. Callers must not change the rows.
 */
export function coalesceReads(read: (statement: Sql) => Promise<unknown[]>): <Row>(statement: Sql) => Promise<Row[]> {
  let gathering: { readonly due: Promise<unknown>; readonly reads: Map<string, Promise<unknown[]>> } | undefined;
  return <Row>(statement: Sql) => {
    gathering ??= {
      reads: new Map(),
      due: new Promise(setImmediate).then(() => {
        gathering = undefined;
      }),
    };
    const key = `${statement.values.map((value) => value ?? "\0").join("\0")}\0${statement.text}`;
    const shared = gathering.reads.get(key) ?? gathering.due.then(() => read(statement));
    gathering.reads.set(key, shared);
    return shared as Promise<Row[]>;
  };
}
