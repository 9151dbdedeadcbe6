import { LRUCache } from "lru-cache";
import { isPiecePath } from "../../format/paths.ts";
import type { SiteFile } from "../source.ts";

/** How long a host's answer is used before the host is asked again. */
export const FRESH_MS = 30_000;

/** What a host said of a path. There is no file if it has none. */
export interface HostAnswer {
  readonly file: SiteFile | undefined;
}

/** Keeps what a host answered. It holds no promise, so any request may share it. */
export class FileCache<Answer extends HostAnswer> {
  readonly #entries: LRUCache<string, { readonly answer: Answer; readonly storedAt: number }>;

  constructor(maxCharacters: number) {
    this.#entries = new LRUCache({
      maxSize: maxCharacters,
      sizeCalculation: ({ answer }) => (answer.file?.text.length ?? 0) + 500,
    });
  }

  /** The last answer for a path, however old. */
  last(path: string): Answer | undefined {
    return this.#entries.get(path)?.answer;
  }

  /** The last answer for a path, if it may still be used. A piece is named by its text, so it never goes stale. */
  fresh(path: string): Answer | undefined {
    const entry = this.#entries.get(path);
    return entry && (isPiecePath(path) || Math.abs(Date.now() - entry.storedAt) < FRESH_MS) ? entry.answer : undefined;
  }

  /** Stores an answer, and returns the file to use. What was parsed of a file is kept by its object, so an unchanged file keeps that. */
  store(path: string, answer: Answer): SiteFile | undefined {
    const known = this.last(path)?.file;
    const file = answer.file?.text === known?.text ? known : answer.file;
    // A missing piece is not cached, because during a deploy it may be there a moment later.
    if (file || !isPiecePath(path)) this.#entries.set(path, { answer: { ...answer, file }, storedAt: Date.now() });
    return file;
  }
}
