import type { Stem } from "./languages.ts";
import { fold } from "./words.ts";

/** One way to find a word. `Get-ChildItem` is an identifier, with the parts Get and ChildItem and the humps Child and Item. */
export interface Form {
  readonly kind: "identifier" | "part" | "hump";
  /** Where it begins in the word. */
  readonly offset: number;
  readonly spelling: string;
  /** What the index files it under. */
  readonly terms: readonly string[];
}

/** Wi-Fi and e-bike, which people also write as one word. */
const COMPOUND = /^\p{L}{1,6}-\p{L}{1,8}$/u;

/** A stemmer needs the accents, and people leave them out, so a word with accents is filed both ways. */
function termsOf(written: string, spelling: string, stem: Stem | undefined): string[] {
  if (!stem) return [spelling];
  const lower = written.toLowerCase();
  const plain = stem(spelling) || spelling;
  const accented = lower === spelling ? plain : fold(stem(lower.normalize())) || spelling;
  return plain === accented ? [plain] : [plain, accented];
}

export function formsOf(word: string, stem: Stem | undefined): Form[] {
  const forms: Form[] = [];
  const add = (kind: Form["kind"], written: string, offset: number): void => {
    const spelling = fold(written);
    const joined =
      kind === "identifier" && COMPOUND.test(written)
        ? termsOf(written.replace("-", ""), spelling.replace("-", ""), stem)
        : [];
    forms.push({
      kind,
      offset,
      spelling,
      terms: kind === "identifier" ? [spelling, ...joined] : termsOf(written, spelling, stem),
    });
  };
  const parts = word.split(/[._:-]/);
  if (parts.length > 1) add("identifier", word, 0);
  let offset = 0;
  for (const part of parts) {
    if (part) add("part", part, offset);
    if (/[a-z][A-Z]|[A-Z]{2}[a-z]{2}/.test(part))
      for (const { 0: hump, index } of part.matchAll(/[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])/g))
        add("hump", hump, offset + index);
    offset += part.length + 1;
  }
  return forms;
}
