import type { Stem } from "../analysis/languages.ts";
import { type Form, formsOf } from "../analysis/terms.ts";
import { eachWord, fold, IDEOGRAPHS, UNSPACED_LETTERS } from "../analysis/words.ts";
import { MAX_IMPACT, type Postings } from "../layout/postings.ts";
import { guessesFor, mayBeMistyped } from "./spelling.ts";
import { STOP_WORDS, WEAK_WORDS } from "./stop-words.ts";
import type { StoredIndex } from "./stored-index.ts";

/** One word of a query, found by any of its terms. */
export interface Clause {
  readonly terms: readonly string[];
  readonly postings: Postings;
  /** How much finding it tells. */
  readonly weight: number;
  /** Its word's place in the query. */
  readonly position: number;
  /** A word of a phrase, which a hit must have. */
  readonly isRequired: boolean;
}

export interface Query {
  /** The whole of it, as `comparable` gives it. */
  readonly text: string;
  readonly clauses: readonly Clause[];
  readonly phrases: readonly string[];
  /** Words that the site lacks, with what was searched for instead. */
  readonly guesses: ReadonlyMap<string, readonly string[]>;
}

const MAX_WORDS = 100;
const MAX_GUESSED_WORDS = 5;
/** Beside an identifier that the site has whole, its parts count for less, and the whole adds a little. */
const PART_WEIGHT = 0.8;
const WHOLE_WEIGHT = 0.3;
const GUESS_WEIGHT = 0.7;
const WEAK_WEIGHT = 0.4;
const REPEAT_WEIGHT = 0.5;
const PRIOR = { documents: 3, impact: 0.45 };

const SCRIPT_WITHOUT_SPACES = new RegExp(`${IDEOGRAPHS.source}|${UNSPACED_LETTERS.source}`, "gu");

/** A text's words, folded, each between spaces, so that one text has a phrase exactly if it includes it. */
export function comparable(text: string): string {
  const apart = fold(text).replace(SCRIPT_WITHOUT_SPACES, " $& ");
  return ` ${apart} `.replace(/(?:(?!(?<=\p{L}\+?)\+|(?<=\b\p{L})#)[^\p{L}\p{N}\p{M}])+/gu, " ");
}

interface QueryWord {
  readonly written: string;
  readonly position: number;
  readonly isQuoted: boolean;
}

function wordsIn(query: string, quoted: readonly RegExpExecArray[], isEnglish: boolean): QueryWord[] {
  const words: QueryWord[] = [];
  eachWord(query, (start, end) => {
    const written = query.slice(start, end);
    const isInRun = IDEOGRAPHS.test(`${[...query.slice(0, start)].at(-1)}${[...query.slice(end)][0]}`);
    // Within a run only pairs count, or 自転車 would match 自家製.
    if (isInRun && IDEOGRAPHS.test(written) && [...fold(written)].length === 1) return;
    const isQuoted = quoted.some(({ 0: phrase, index }) => index < start && start < index + phrase.length);
    words.push({ written, position: words.length, isQuoted });
  });
  // Capitals make a name of a stop word: IT, WHERE.
  const tells = ({ written }: QueryWord): boolean =>
    !isEnglish || !STOP_WORDS.has(written.toLowerCase()) || (/^[A-Z]{2,}$/.test(written) && /[a-z]/.test(query));
  // Stop words count only where there is nothing else, in the query or in its phrases.
  const [hasOthers, hasOthersQuoted] = [words.some(tells), words.some((word) => word.isQuoted && tells(word))];
  return words.filter((word) => tells(word) || !(word.isQuoted ? hasOthersQuoted : hasOthers)).slice(0, MAX_WORDS);
}

/** The documents that have any of the terms, each with its greatest impact. */
function merged(all: readonly Postings[]): Postings {
  const found = all.filter(({ documents }) => documents.length > 0);
  if (found.length === 1 && found[0]) return found[0];
  const best = new Map<number, number>();
  for (const { documents, impacts } of found)
    for (const [at, document] of documents.entries())
      best.set(document, Math.max(best.get(document) ?? 0, impacts[at] ?? 0));
  const documents = Int32Array.from(best.keys()).sort();
  return { documents, impacts: Uint8Array.from(documents, (document) => best.get(document) ?? MAX_IMPACT) };
}

/** Pages repeat a word that names a subject. One that is only ever said in passing, such as "permanently", tells less, however rare it is. */
function prominence({ impacts }: Postings): number {
  let sum = 0;
  for (let at = 0; at < impacts.length; at++) sum += impacts[at] ?? 0;
  // With a few average documents added, so that a rare word is not judged on one page.
  return (sum / MAX_IMPACT + PRIOR.impact * PRIOR.documents) / (impacts.length + PRIOR.documents);
}

/** Works out what to look for. `stems` has one for each language of the site. */
export async function planQuery(
  text: string,
  index: StoredIndex,
  stems: readonly (Stem | undefined)[],
): Promise<Query> {
  const quoted = [...text.matchAll(/["“„«「]([^"“”«»「」]+)["”“»」]/g)];
  const guesses = new Map<string, readonly string[]>();
  const isEnglish = index.manifest.languages.includes("en");
  const formsIn = (word: string): Form[] => {
    const [first = [], ...others] = stems.map((stem) => formsOf(word, stem));
    return first.map((form, at) => ({
      ...form,
      terms: [...form.terms, ...others.flatMap((forms) => forms[at]?.terms ?? [])],
    }));
  };

  const clausesOf = async ({ written, position, isQuoted }: QueryWord): Promise<Clause[]> => {
    const clause = async (given: readonly string[], share: number, isRequired = false): Promise<Clause> => {
      const terms = [...new Set(given)];
      const postings = merged(await Promise.all(terms.map((term) => index.postings(term))));
      const having = postings.documents.length;
      const rarity = Math.log(1 + (index.manifest.documents - having + 0.5) / (having + 0.5));
      const weakness = isEnglish && WEAK_WORDS.has(written.toLowerCase()) ? WEAK_WEIGHT : 1;
      return { terms, postings, weight: share * weakness * rarity * prominence(postings), position, isRequired };
    };
    const isFound = ({ postings }: Clause): boolean => postings.documents.length > 0;
    const forms = formsIn(written);
    const whole = forms[0]?.kind === "identifier" ? [await clause(forms[0].terms, WHOLE_WEIGHT)].filter(isFound) : [];

    const partClauses = async (part: Form): Promise<Clause[]> => {
      const exact = await clause(part.terms, whole.length > 0 ? PART_WEIGHT : 1, isQuoted);
      if (isFound(exact) || isQuoted) return [exact];
      if (mayBeMistyped(part.spelling) && guesses.size < MAX_GUESSED_WORDS) {
        guesses.set(part.spelling, []);
        const words = guessesFor(part.spelling, await index.wordsNear([...part.spelling].slice(0, 2)));
        guesses.set(part.spelling, words);
        if (words.length > 0)
          return [
            await clause(
              words.flatMap((word) => formsIn(word)[0]?.terms ?? []),
              GUESS_WEIGHT,
            ),
          ];
      }
      const isWithin = ({ kind, offset }: Form): boolean =>
        kind === "hump" && offset >= part.offset && offset < part.offset + part.spelling.length;
      return Promise.all(forms.filter(isWithin).map((hump) => clause(hump.terms, PART_WEIGHT)));
    };
    return [...whole, ...(await Promise.all(forms.filter(({ kind }) => kind === "part").map(partClauses))).flat()];
  };

  const words = wordsIn(text, quoted, isEnglish);
  const distinct = new Map<string, Clause>();
  for (const clause of (await Promise.all(words.map(clausesOf))).flat()) {
    const key = clause.terms.join(" ");
    const earlier = distinct.get(key);
    if (earlier)
      distinct.set(key, {
        ...earlier,
        weight: earlier.weight + clause.weight * REPEAT_WEIGHT,
        isRequired: earlier.isRequired || clause.isRequired,
      });
    else if (clause.isRequired || clause.postings.documents.length > 0) distinct.set(key, clause);
  }
  return {
    text: comparable(text),
    clauses: [...distinct.values()].slice(0, MAX_WORDS),
    phrases: quoted.map(([, phrase = ""]) => comparable(phrase)).filter((phrase) => phrase.trim()),
    guesses: new Map([...guesses].filter(([, instead]) => instead.length > 0).sort()),
  };
}
