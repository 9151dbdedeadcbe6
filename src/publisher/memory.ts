interface Kept {
  readonly inputs: readonly unknown[];
  readonly value: unknown;
  /** The last build that used it. */
  build: number;
}

/** What one build leaves for the next. Each result is kept with what it was made from, and is used only while that is the same. */
export class BuildMemory {
  /** For a build that has no next one. */
  static readonly NONE = new BuildMemory(false);

  readonly isKept: boolean;
  readonly #kept = new Map<string, Kept>();
  #build = 0;

  constructor(isKept = true) {
    this.isKept = isKept;
  }

  /** Inputs are compared with `===`. `holds` can reject a kept value for a cause that was learnt only in making it. */
  recall<T>(key: string, inputs: readonly unknown[], make: () => T, holds?: (value: T) => boolean): T {
    if (!this.isKept) return make();
    const kept = this.#kept.get(key);
    const isSame = kept?.inputs.length === inputs.length && kept.inputs.every((input, at) => input === inputs[at]);
    if (kept && isSame && (holds?.(kept.value as T) ?? true)) {
      kept.build = this.#build;
      return kept.value as T;
    }
    const value = make();
    this.#kept.set(key, { inputs, value, build: this.#build });
    return value;
  }

  /** An input that stays the same object for as long as this value has the same JSON. */
  tokenFor(key: string, value: unknown): object {
    return this.recall(`token ${key}`, this.isKept ? [JSON.stringify(value)] : [], () => ({}));
  }

  /** Ends a build, and forgets whatever it did not use. */
  sweep(): void {
    for (const [key, { build }] of this.#kept) if (build !== this.#build) this.#kept.delete(key);
    this.#build++;
  }
}
