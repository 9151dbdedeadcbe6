interface CacheEntry {
  readonly inputs: readonly unknown[];
  readonly value: unknown;
  /** The number of the last build that used this entry. */
  lastUsed: number;
}

/** Carries results from one build to the next. A result is used again only while its inputs are the same. */
export class BuildCache {
  /** A cache that keeps nothing, for a build that runs once. */
  static readonly NONE = new BuildCache(false);

  readonly isEnabled: boolean;
  readonly #entries = new Map<string, CacheEntry>();
  #build = 0;

  constructor(isEnabled = true) {
    this.isEnabled = isEnabled;
  }

  /**
   * Returns the value stored under `key` if its inputs are identical (`===`), and otherwise computes and stores it.
   * `isValid` checks the dependencies that only became known while the value was computed.
   */
  memoize<T>(key: string, inputs: readonly unknown[], compute: () => T, isValid?: (value: T) => boolean): T {
    if (!this.isEnabled) return compute();
    const entry = this.#entries.get(key);
    if (entry && areIdentical(entry.inputs, inputs) && (isValid?.(entry.value as T) ?? true)) {
      entry.lastUsed = this.#build;
      return entry.value as T;
    }
    const value = compute();
    this.#entries.set(key, { inputs, value, lastUsed: this.#build });
    return value;
  }

  /** Returns the same object for as long as `value` has the same JSON, so that it can be an input of `memoize`. */
  versionOf(key: string, value: unknown): object {
    return this.memoize(`version of ${key}`, this.isEnabled ? [JSON.stringify(value)] : [], () => ({}));
  }

  /** Ends a build, and drops the entries that it did not use. */
  evictUnused(): void {
    for (const [key, { lastUsed }] of this.#entries) {
      if (lastUsed !== this.#build) this.#entries.delete(key);
    }
    this.#build++;
  }
}

function areIdentical(a: readonly unknown[], b: readonly unknown[]): boolean {
  return a.length === b.length && a.every((item, index) => item === b[index]);
}
