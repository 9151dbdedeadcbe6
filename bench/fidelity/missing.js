// Gives each word that a visitor gets its place: "copy", "siteWide", "navigation", "loss" or "missing".
import { PHRASE_LENGTH, Phrases, wordsOf } from "./words.js";

const LONGEST_LABEL = 5;

/** The short texts that stand beside links on several pages, such as "Previous topic". A digit makes one a fact. */
export function navigationLabels(views) {
  const pagesWith = new Map();
  for (const view of views) {
    const candidates = view.passages
      .filter(({ besideLinks, unlinked }) => besideLinks && !/\d/.test(unlinked))
      .map(({ unlinked }) => wordsOf(unlinked))
      .filter((words) => words.length <= LONGEST_LABEL);
    for (const label of new Set(candidates.map((words) => words.join(" ")))) {
      pagesWith.set(label, (pagesWith.get(label) ?? 0) + 1);
    }
  }
  const enough = Math.min(2, views.length);
  return new Set([...pagesWith.keys()].filter((label) => pagesWith.get(label) >= enough));
}

const lettersOf = (text) => wordsOf(text).join("");

function isNavigation({ text, unlinked, besideLinks }, view, labels) {
  if (lettersOf(unlinked).length < lettersOf(text).length / 2) return true;
  if (view.neighbours.some((title) => lettersOf(title) === lettersOf(text))) return true;
  return besideLinks && labels.has(wordsOf(unlinked).join(" "));
}

/** Finds passages in a copy. A short table cell needs a place of its own, or one "Yes" would stand for a column. */
function finderIn(copy) {
  const phrases = new Phrases(copy ? `${copy.title}\n${copy.body}` : "");
  const cellsSeen = new Map();
  return (passage, words) => {
    if (!passage.inCell || words.length >= PHRASE_LENGTH) return phrases.find(words);
    const key = `${passage.access} ${words.join("")}`;
    cellsSeen.set(key, (cellsSeen.get(key) ?? 0) + 1);
    return words.map(() => phrases.count(words) >= cellsSeen.get(key));
  };
}

function startsAt(words, index, quote) {
  const letters = words.slice(index, index + 2 * PHRASE_LENGTH).map(({ word }) => word);
  return letters.join("").startsWith(quote);
}

/** A loss covers the missing words from its first words up to the next full phrase that the copy has. */
function coverQuotedLoss(words, firstWords) {
  const quote = wordsOf(firstWords).slice(0, PHRASE_LENGTH).join("");
  if (!quote) return;
  let inLoss = false;
  for (const [index, word] of words.entries()) {
    if (word.place === "copy" && word.inFullPhrase) inLoss = false;
    if (quote.startsWith(word.word.slice(0, quote.length)) && startsAt(words, index, quote)) inLoss = true;
    if (inLoss && word.place === "missing") word.place = "loss";
  }
}

function coverLosses(words, page) {
  if (page.losses.length === 0) return;
  for (const firstWords of page.losses) coverQuotedLoss(words, firstWords);
  // Nobody can quote what a script will draw, and a page with no copy is lost whole.
  for (const word of words) {
    if (word.place === "missing" && (word.scripted || !page.copy)) word.place = "loss";
  }
}

/** The page's visible and revealed words, in order. */
export function placeWords(page, { siteWide, labels }) {
  const findInCopy = finderIn(page.copy);
  const source = lettersOf(page.view.source);
  const placed = [];
  for (const passage of page.view.passages) {
    if (passage.access === "optional") continue;
    const words = wordsOf(passage.text);
    const inCopy = findInCopy(passage, words);
    const inSiteWide = siteWide.find(words);
    const navigation = isNavigation(passage, page.view, labels);
    const placeOf = (index) => {
      if (inCopy[index]) return "copy";
      if (inSiteWide[index]) return "siteWide";
      return navigation ? "navigation" : "missing";
    };
    const places = words.map((_word, index) => placeOf(index));
    const scripted = places.includes("missing") && !source.includes(words.join(""));
    const { access, isIconButton } = passage;
    const inFullPhrase = words.length >= PHRASE_LENGTH;
    for (const [index, word] of words.entries()) {
      placed.push({ word, place: places[index], access, isIconButton, scripted, inFullPhrase });
    }
  }
  coverLosses(placed, page);
  return placed;
}
