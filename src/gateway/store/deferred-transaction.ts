import type { Database, Queries, Transaction } from "./database.ts";
import { isRead } from "./shared-reads.ts";

/**
 * Runs `work` so that all of its writes are one transaction, which begins with the first of them. It may use the
 * network before that, but not after, since on SQLite an open transaction stops all other writers.
 */
export async function inDeferredTransaction<T>(
  database: Database,
  work: (deferred: Database) => Promise<T>,
): Promise<T> {
  const announcements = new Set<string>();
  let opened: Promise<Transaction> | undefined;
  let ended: Promise<unknown> | undefined;
  const begin = (): Promise<Transaction> => {
    opened ??= new Promise((resolve, reject) => {
      ended = database.transaction((transaction) => {
        resolve(transaction);
        return result;
      });
      ended.catch(reject);
    });
    return opened;
  };
  const readingFrom = (reader: Queries): Queries => ({
    query: async (statement) => (!opened && isRead(statement) ? reader : await begin()).query(statement),
  });
  const result: Promise<T> = Promise.resolve().then(() =>
    work({
      dialect: database.dialect,
      ...readingFrom(database),
      lists: readingFrom(database.lists),
      searches: readingFrom(database.searches),
      transaction: async (inner) => inner(await begin()),
      announce: (message) => void announcements.add(message),
      onAnnouncement: () => {},
      isDiskFull: () => database.isDiskFull(),
      close: async () => {},
    }),
  );
  try {
    await result;
  } finally {
    await ended;
  }
  for (const message of announcements) database.announce(message);
  return result;
}
