// Finds the words of a copy that no visitor can get from the page.
import { Phrases, runsOf, wordsOf } from "./words.js";

/** The words with which Foyer itself describes forms and media. */
const FIXED_LABELS = new Set(
  wordsOf(`form field fields button required optional options choices default selected checked placeholder
    text email tel url number date time password search file checkbox radio select textarea
    choose one any chosen unavailable from to filled in with phone web address formula
    image video audio frame embedded`),
);

/** The caption of code that was moved out of a table's cell. */
const FIXED_CAPTION = /From row \d+ of the table above/gi;

/** A copy joins a page's pieces with these marks, so each side of one is looked for apart. */
const JOINS = /[\n:;()·|]/;

/** Everything that a visitor can get from these pages. Names are listed apart too, since they break up sentences. */
export function offeredBy(pages) {
  const passages = pages.flatMap(({ view }) => view.passages);
  const titles = pages.map(({ view, file }) => view.title || file);
  const required = passages.filter(({ access }) => access !== "optional");
  const optional = passages.filter(({ access }) => access === "optional");
  const texts = [...required, ...optional].map(({ text }) => text);
  return new Phrases([...texts, ...titles].join("\n"));
}

export function addedRuns(text, offered) {
  const checked = text
    .replace(FIXED_CAPTION, "")
    .split(JOINS)
    .flatMap((piece) => {
      const words = wordsOf(piece);
      const found = offered.find(words);
      return words.map((word, index) => ({ word, found: found[index] }));
    });
  const unlabelled = checked.filter(({ word, found }) => found || !FIXED_LABELS.has(word));
  return runsOf(unlabelled, ({ found }) => !found);
}
