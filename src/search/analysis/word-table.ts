/** Each slot holds two numbers: a hash, and the word's id plus one. Zero marks an empty slot. */
const SLOT_SIZE = 2;

/**
 * Gives each distinct word an id. Every word of a site is looked up here, so it is an open-addressing hash table over
 * flat arrays. A Map would need each word cut out of its text first, which takes twice as long.
 */
export class WordTable {
  #slots = new Int32Array(SLOT_SIZE << 12);
  #letters = new Uint16Array(1 << 14);
  /** By id, where a word begins in `#letters`. Each word is stored as its language's id, then its letters. */
  readonly #starts = [0];
  /** The seed is random, so that a site's author cannot choose words that collide. */
  readonly #seed = (Math.random() * 2 ** 32) | 0;

  /** Returns the id of the word from `start` to `end`. A word that is new in its language gets the next free id. */
  idOf(units: Uint16Array, start: number, end: number, language: number): number {
    let hash = this.#seed ^ language;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ (units[at] ?? 0), 0x01000193);
    hash ^= hash >>> 15;
    const slots = this.#slots;
    const mask = slots.length - 1;
    for (let slot = (hash * SLOT_SIZE) & mask; ; slot = (slot + SLOT_SIZE) & mask) {
      const word = (slots[slot + 1] ?? 0) - 1;
      if (word === -1) return this.#add(hash, units.subarray(start, end), language);
      if (slots[slot] === hash && this.#equals(word, units, start, end, language)) return word;
    }
  }

  #equals(word: number, units: Uint16Array, start: number, end: number, language: number): boolean {
    const letters = this.#letters;
    let from = this.#starts[word] ?? 0;
    if (letters[from++] !== language || this.#starts[word + 1] !== from + end - start) return false;
    for (let at = start; at < end; at++) if (letters[from++] !== units[at]) return false;
    return true;
  }

  #add(hash: number, written: Uint16Array, language: number): number {
    const word = this.#starts.length - 1;
    let next = this.#starts[word] ?? 0;
    if (next + written.length >= this.#letters.length) {
      const letters = new Uint16Array((next + written.length) * 2);
      letters.set(this.#letters);
      this.#letters = letters;
    }
    this.#letters[next++] = language;
    this.#letters.set(written, next);
    this.#starts.push(next + written.length);
    if (word * SLOT_SIZE * 2 > this.#slots.length) {
      const old = this.#slots;
      this.#slots = new Int32Array(old.length * 2);
      for (let slot = 0; slot < old.length; slot += SLOT_SIZE)
        if (old[slot + 1]) this.#insert(old[slot] ?? 0, old[slot + 1] ?? 0);
    }
    this.#insert(hash, word + 1);
    return word;
  }

  #insert(hash: number, value: number): void {
    const slots = this.#slots;
    let slot = (hash * SLOT_SIZE) & (slots.length - 1);
    while (slots[slot + 1]) slot = (slot + SLOT_SIZE) & (slots.length - 1);
    slots[slot] = hash;
    slots[slot + 1] = value;
  }
}
