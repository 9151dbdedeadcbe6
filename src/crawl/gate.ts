/** No more requests than this are ever open to a crawled site. */
const MAX_AT_ONCE = 4;

/** Decides when each request to a crawled site may start: four at once, spaced by its crawl delay, and not in a pause. */
export class Gate {
  /** The least time from the start of one request to the start of the next. */
  delayMs = 0;
  #open = 0;
  #nextStart = 0;
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;
  readonly #waiting: (() => void)[] = [];

  /** How long it is until a request may start, at the least. */
  get waitMs(): number {
    return Math.max(0, this.#nextStart - Date.now());
  }

  pause(milliseconds: number): void {
    this.#nextStart = Math.max(this.#nextStart, Date.now() + milliseconds);
  }

  /** Makes a request when its turn comes. An urgent one, which a caller is waiting for, goes before the others. */
  async pass<T>(request: () => Promise<T>, isUrgent: boolean): Promise<T> {
    await new Promise<void>((start) => {
      if (isUrgent) this.#waiting.unshift(start);
      else this.#waiting.push(start);
      this.#admit();
    });
    try {
      return await request();
    } finally {
      this.#open--;
      this.#admit();
    }
  }

  /** Requests that are still waiting never start. */
  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  #admit(): void {
    clearTimeout(this.#timer);
    while (!this.#isClosed && this.#open < MAX_AT_ONCE && this.#waiting.length > 0) {
      if (this.waitMs > 0) {
        // A longer timer would overflow, and fire at once.
        this.#timer = setTimeout(() => this.#admit(), Math.min(this.waitMs, 60_000));
        return;
      }
      this.#open++;
      this.pause(this.delayMs);
      this.#waiting.shift()?.();
    }
  }
}
