import { statfsSync, statSync } from "node:fs";
import type { DatabaseSyncInstance } from "@photostructure/sqlite";

const PAGE_BYTES = 4096;
/** Fewer, larger checkpoints write each busy page once. Every commit is still synced. */
const MAX_PAGES = 8000;
const MIN_PAGES = 32;
const SHARE_OF_FREE_SPACE = 1 / 8;
/** With less room than this, a call with a large input cannot be stored. */
const MIN_FREE_BYTES = 1024 * 1024;
const REVIEW_INTERVAL_MS = 250;
/** How long calls may stall while a checkpoint waits for readers. */
const READER_WAIT_MS = 100;

/** Keeps SQLite's log to a share of the disk's free space, since a checkpoint needs room to empty the log into. */
export class WriteAheadLog {
  readonly #writer: DatabaseSyncInstance;
  readonly #file: string;
  #reviewedAt = Number.NEGATIVE_INFINITY;

  constructor(writer: DatabaseSyncInstance, file: string) {
    this.#writer = writer;
    this.#file = file;
    // On macOS, a plain fsync leaves a commit in the drive's cache. Other systems ignore `fullfsync`.
    writer.exec("pragma fullfsync = on; pragma journal_mode = wal");
  }

  isDiskFull(): boolean {
    return this.#freeBytes() < MIN_FREE_BYTES;
  }

  /** Call this before each transaction. */
  fitToDisk(): void {
    if (performance.now() - this.#reviewedAt < REVIEW_INTERVAL_MS) return;
    this.#reviewedAt = performance.now();
    const freeBytes = this.#freeBytes();
    const pagesThatFit = Math.floor((freeBytes * SHARE_OF_FREE_SPACE) / PAGE_BYTES);
    const pages = Math.max(MIN_PAGES, Math.min(MAX_PAGES, pagesThatFit));
    // A log passes its mark by one commit. Cutting it back each time would make later commits grow the file again.
    this.#writer.exec(`pragma wal_autocheckpoint = ${pages}; pragma journal_size_limit = ${2 * pages * PAGE_BYTES}`);
    const logBytes = statSync(`${this.#file}-wal`, { throwIfNoEntry: false })?.size ?? 0;
    if (logBytes > freeBytes) this.#empty();
  }

  #freeBytes(): number {
    const { bavail, bsize } = statfsSync(this.#file);
    return bavail * bsize;
  }

  /** SQLite's own checkpoints follow only commits that succeed, and give way to any reader. */
  #empty(): void {
    const { timeout: usualWaitMs } = this.#writer.prepare("pragma busy_timeout").get();
    try {
      this.#writer.exec(`pragma busy_timeout = ${READER_WAIT_MS}; pragma wal_checkpoint(truncate)`);
    } catch {
      // The disk has no room for the log's pages. They are safe in the log until it has.
    } finally {
      this.#writer.exec(`pragma busy_timeout = ${usualWaitMs}`);
    }
  }
}
