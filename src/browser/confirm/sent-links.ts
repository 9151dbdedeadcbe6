// Remembers the links that this browser has sent. IndexedDB settles a race between two tabs, which localStorage does not.

/** What the page says of a request that has left. */
export interface Report {
  readonly title: string;
  readonly text: string;
  /** The start of the site's reply. */
  readonly reply?: string;
}

const STORE = "sent";

function openDatabase(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("foyer-links", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });
}

/** Resolves once the change is on disk. */
async function inStore<T>(work: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  const transaction = (await openDatabase()).transaction(STORE, "readwrite", { durability: "strict" });
  const request = work(transaction.objectStore(STORE));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export function reportFor(key: string): Promise<Report | undefined> {
  return inStore((store) => store.get(key));
}

/** Marks a link as sent, and says whether this call was the first to do so. */
export async function claim(key: string, report: Report): Promise<boolean> {
  try {
    await inStore((store) => store.add(report, key));
    return true;
  } catch (error) {
    if (error instanceof DOMException && error.name === "ConstraintError") return false;
    throw error;
  }
}

export async function saveReport(key: string, report: Report): Promise<void> {
  await inStore((store) => store.put(report, key));
}
