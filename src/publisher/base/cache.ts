interface CacheEntry<T = unknown> {
  readonly inputs: readonly unknown[];
  readonly value: T;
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
    return (this.find(key, inputs, isValid) ?? this.keep(key, inputs, compute())).value;
  }

  /** The first half of `memoize`, for values that are computed together. */
  find<T>(key: string, inputs: readonly unknown[], isValid?: (value: T) => boolean): { value: T } | undefined {
    const entry = this.#entries.get(key) as CacheEntry<T> | undefined;
    if (!entry || !areIdentical(entry.inputs, inputs) || isValid?.(entry.value) === false) return undefined;
    entry.lastUsed = this.#build;
    return entry;
  }

  /** The second half of `memoize`. */
  keep<T>(key: string, inputs: readonly unknown[], value: T): { value: T } {
    const entry = { inputs, value, lastUsed: this.#build };
    if (this.isEnabled) this.#entries.set(key, entry);
    return entry;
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
