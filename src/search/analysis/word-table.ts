/** Each slot holds a hash, and the number of its word plus one. */
const SLOT = 2;

/**
 * Numbers words as they are written. Every word of a site is looked up here, so it is a hash table over flat arrays:
 * cutting each word out of its text for a Map, or following an object for each, takes twice as long.
 */
export class WordTable {
  #slots = new Int32Array(SLOT << 12);
  #letters = new Uint16Array(1 << 14);
  /** Where each word's letters begin, then where the next word's will. Its group comes before its letters. */
  readonly #starts = [0];
  /** Unknown to whoever wrote the text, so that they cannot make words collide. */
  readonly #seed = (Math.random() * 2 ** 32) | 0;

  /** The number of the word from `start` to `end`, which is the next free one if it is new in its group. */
  numberOf(text: string, start: number, end: number, group: number): number {
    let hash = this.#seed ^ group;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
    hash ^= hash >>> 15;
    const slots = this.#slots;
    const mask = slots.length - 1;
    for (let slot = (hash * SLOT) & mask; ; slot = (slot + SLOT) & mask) {
      const word = (slots[slot + 1] ?? 0) - 1;
      if (word === -1) return this.#add(hash, text.slice(start, end), group);
      if (slots[slot] === hash && this.#isWritten(word, text, start, end, group)) return word;
    }
  }

  #isWritten(word: number, text: string, start: number, end: number, group: number): boolean {
    const letters = this.#letters;
    let from = this.#starts[word] ?? 0;
    if (letters[from++] !== group || this.#starts[word + 1] !== from + end - start) return false;
    for (let at = start; at < end; at++) if (letters[from++] !== text.charCodeAt(at)) return false;
    return true;
  }

  #add(hash: number, written: string, group: number): number {
    const word = this.#starts.length - 1;
    let next = this.#starts[word] ?? 0;
    if (next + written.length >= this.#letters.length) {
      const letters = new Uint16Array((next + written.length) * 2);
      letters.set(this.#letters);
      this.#letters = letters;
    }
    this.#letters[next++] = group;
    for (let at = 0; at < written.length; at++) this.#letters[next++] = written.charCodeAt(at);
    this.#starts.push(next);
    if (word * SLOT * 2 > this.#slots.length) {
      const old = this.#slots;
      this.#slots = new Int32Array(old.length * 2);
      for (let slot = 0; slot < old.length; slot += SLOT)
        if (old[slot + 1]) this.#place(old[slot] ?? 0, old[slot + 1] ?? 0);
    }
    this.#place(hash, word + 1);
    return word;
  }

  #place(hash: number, value: number): void {
    const slots = this.#slots;
    let slot = (hash * SLOT) & (slots.length - 1);
    while (slots[slot + 1]) slot = (slot + SLOT) & (slots.length - 1);
    slots[slot] = hash;
    slots[slot + 1] = value;
  }
}
