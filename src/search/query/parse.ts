import { characterStart } from "../../core/text.ts";
import { fold } from "../analysis/fold.ts";
import { eachWord, IDEOGRAPHS, UNSPACED_LETTERS } from "../analysis/words.ts";
import { STOP_WORDS } from "./stop-words.ts";

export interface QueryWord {
  readonly written: string;
  readonly position: number;
  /** The index of the quoted phrase that it is in. */
  readonly phrase?: number;
}

/** A query's words and phrases, before anything is looked up. */
export interface ParsedQuery {
  /** The whole query, as `phraseForm` returns it. */
  readonly text: string;
  readonly words: readonly QueryWord[];
  /** The quoted phrases, as `phraseForm` returns them. */
  readonly phrases: readonly string[];
  readonly wasCut: boolean;
}

const MAX_QUERY_LENGTH = 2000;
export const MAX_QUERY_WORDS = 100;
/** With more words than this outside its quotation marks, a query is a pasted text, and the marks are its author's. */
const MAX_WORDS_BESIDE_PHRASES = 20;

const QUOTED = /["“„«「]([^"“”«»「」]+)["”“»」]/g;
const SCRIPT_WITHOUT_SPACES = new RegExp(`${IDEOGRAPHS.source}|${UNSPACED_LETTERS.source}`, "gu");

/** Folds a text and puts a space around each word, so that `includes` tests whether one text has another as a phrase. */
export function phraseForm(text: string): string {
  const apart = fold(text).replace(SCRIPT_WITHOUT_SPACES, " $& ");
  return ` ${apart} `.replace(/(?:(?!(?<=\p{L}\+?)\+|(?<=\b\p{L})#)[^\p{L}\p{N}\p{M}])+/gu, " ");
}

/** Within a run of ideographs only bigrams count, or else 自転車 would match 自家製. */
function isSingleIdeographInRun(query: string, start: number, end: number): boolean {
  const written = query.slice(start, end);
  if (!IDEOGRAPHS.test(written) || [...fold(written)].length !== 1) return false;
  const before = [...query.slice(0, start)].at(-1) ?? "";
  const after = [...query.slice(end)].at(0) ?? "";
  return IDEOGRAPHS.test(before + after);
}

function tokenize(query: string, quoted: readonly RegExpExecArray[]): QueryWord[] {
  const words: QueryWord[] = [];
  eachWord(query, (start, end) => {
    if (isSingleIdeographInRun(query, start, end)) return;
    const phrase = quoted.findIndex((match) => match.index < start && start < match.index + match[0].length);
    words.push({ written: query.slice(start, end), position: words.length, phrase: phrase < 0 ? undefined : phrase });
  });
  return words;
}

/** Drops stop words, unless the query, or the phrase that they are in, has no other words. */
function withoutStopWords(words: readonly QueryWord[], query: string): QueryWord[] {
  const isKeyword = ({ written }: QueryWord): boolean => {
    // Among lowercase words, a stop word in capitals is a name, such as IT or WHERE.
    const isName = /^[A-Z]{2,}$/.test(written) && /[a-z]/.test(query);
    return isName || !STOP_WORDS.has(written.toLowerCase());
  };
  const keywords = words.filter(isKeyword);
  return words.filter((word) => {
    if (isKeyword(word)) return true;
    return word.phrase === undefined ? keywords.length === 0 : !keywords.some(({ phrase }) => phrase === word.phrase);
  });
}

export function parseQuery(given: string, isEnglish: boolean): ParsedQuery {
  const text = given.slice(0, characterStart(given, MAX_QUERY_LENGTH)).normalize();
  const marked = [...text.matchAll(QUOTED)].filter(([, phrase = ""]) => phraseForm(phrase).trim());
  const wordsBeside = text.replace(QUOTED, " ").match(/\S{1,12}/g)?.length ?? 0;
  const isPasted = given.length > MAX_QUERY_LENGTH || wordsBeside > MAX_WORDS_BESIDE_PHRASES;
  const quoted = isPasted ? [] : marked;
  const allWords = tokenize(text, quoted);
  const words = isEnglish ? withoutStopWords(allWords, text) : allWords;
  return {
    text: phraseForm(text),
    words: words.slice(0, MAX_QUERY_WORDS),
    phrases: quoted.map(([, phrase = ""]) => phraseForm(phrase)),
    wasCut: given.length > MAX_QUERY_LENGTH || words.length > MAX_QUERY_WORDS,
  };
}

/** The same query with no quotation marks. */
export function withoutPhrases(query: ParsedQuery): ParsedQuery {
  return { ...query, phrases: [], words: query.words.map((word) => ({ ...word, phrase: undefined })) };
}
