import { stem as english } from "porter2";

export type Stem = (word: string) => string;
/** Stemmers by language. A language with none is not stemmed. */
export type Stemmers = ReadonlyMap<string, Stem>;

const LOADERS = new Map<string, () => Promise<{ stemmer: Stem }>>([
  ["en", async () => ({ stemmer: (word) => (/^[a-z]+$/.test(word) ? english(word) : word) })],
  ["ar", () => import("@orama/stemmers/arabic")],
  ["bg", () => import("@orama/stemmers/bulgarian")],
  ["da", () => import("@orama/stemmers/danish")],
  ["de", () => import("@orama/stemmers/german")],
  ["el", () => import("@orama/stemmers/greek")],
  ["es", () => import("@orama/stemmers/spanish")],
  ["fi", () => import("@orama/stemmers/finnish")],
  ["fr", () => import("@orama/stemmers/french")],
  ["ga", () => import("@orama/stemmers/irish")],
  ["hu", () => import("@orama/stemmers/hungarian")],
  ["hy", () => import("@orama/stemmers/armenian")],
  ["id", () => import("@orama/stemmers/indonesian")],
  ["it", () => import("@orama/stemmers/italian")],
  ["lt", () => import("@orama/stemmers/lithuanian")],
  ["nl", () => import("@orama/stemmers/dutch")],
  ["no", () => import("@orama/stemmers/norwegian")],
  ["pt", () => import("@orama/stemmers/portuguese")],
  ["ro", () => import("@orama/stemmers/romanian")],
  ["ru", () => import("@orama/stemmers/russian")],
  ["sr", () => import("@orama/stemmers/serbian")],
  ["sv", () => import("@orama/stemmers/swedish")],
  ["ta", () => import("@orama/stemmers/tamil")],
  ["tr", () => import("@orama/stemmers/turkish")],
  ["uk", () => import("@orama/stemmers/ukrainian")],
]);

/** The first part of a language tag, such as `pt` of `pt-BR`. */
export function primaryLanguage(tag: string): string {
  return tag.toLowerCase().replace(/[-_].*/s, "");
}

/** Picks the stemmer's language for a tag. It is "other" if there is no stemmer. */
export function stemmerLanguage(tag: string): string {
  const primary = primaryLanguage(tag);
  if (primary === "nb" || primary === "nn") return "no";
  // These languages need no stemmer, and the Latin words in them are mostly English.
  if (["ja", "zh", "ko", "th"].includes(primary)) return "en";
  return LOADERS.has(primary) ? primary : "other";
}

/** Caches stems, because the same word recurs with other capitals and inside many identifiers. */
function withCache(stem: Stem): Stem {
  const stems = new Map<string, string>();
  return (word) => {
    const known = stems.get(word);
    if (known !== undefined) return known;
    if (stems.size > 100_000) stems.clear();
    const found = stem(word);
    stems.set(word, found);
    return found;
  };
}

export async function loadStemmers(languages: Iterable<string>): Promise<Stemmers> {
  const stemmers = new Map<string, Stem>();
  for (const language of new Set(languages)) {
    const loaded = await LOADERS.get(language)?.();
    if (loaded) stemmers.set(language, withCache(loaded.stemmer));
  }
  return stemmers;
}
