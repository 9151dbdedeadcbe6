import { isTag, isText, type ParentNode, type Text } from "domhandler";
import { oneLine, quote, shorten } from "../../../core/text.ts";
import { type Placement, placementOf, placeText, wasReplaced } from "../../html/placement.ts";
import { textContent } from "../../html/tree.ts";
import type { Passage, WordCounts } from "../common/converter.ts";
import { WordFinder, wordCount } from "./words.ts";

/** A piece of text as the page had it, before anything was changed. */
export interface Piece {
  readonly node: Text;
  readonly text: string;
}

const IN_COPY: Placement = { destination: "copy", reason: "it is the page's own text" };
const UNPLACED: Placement = { destination: "lost", reason: "it was dropped, and nothing says why" };
const NOT_WRITTEN: Placement = { destination: "lost", reason: "it could not be written as Markdown" };

function firstTextIn(parent: ParentNode): Text | undefined {
  for (const child of parent.children) {
    const text = isText(child) ? child : isTag(child) && firstTextIn(child);
    if (text) return text;
  }
  return undefined;
}

/** Lists a page's text. A code block is one piece, however many a highlighter has cut it into. */
export function piecesOf(parent: ParentNode, pieces: Piece[] = []): Piece[] {
  for (const child of parent.children) {
    if (isText(child)) {
      if (/\S/.test(child.data)) pieces.push({ node: child, text: child.data });
    } else if (isTag(child) && child.name === "pre") {
      const node = firstTextIn(child);
      if (node) pieces.push({ node, text: textContent(child) });
    } else if (isTag(child) && child.name !== "script" && child.name !== "style" && child.name !== "title")
      piecesOf(child, pieces);
  }
  return pieces;
}

/**
 * Says where each piece went, in the order of the page. `content` is what was converted to `markdown`.
 * A piece counts as in the copy only if it is still in that tree and its words are found in the Markdown.
 */
export function accountFor(pieces: readonly Piece[], content: ParentNode, markdown: string): Passage[] {
  placeText(content, IN_COPY);
  const written = new WordFinder(markdown);
  const runs: { placement: Placement; texts: string[] }[] = [];
  for (const { node, text } of pieces) {
    let placement = placementOf(node) ?? UNPLACED;
    if (placement === IN_COPY && !wasReplaced(node) && !written.hasWordsOf(text)) placement = NOT_WRITTEN;
    const last = runs.at(-1);
    if (last?.placement.reason === placement.reason) last.texts.push(text);
    else runs.push({ placement, texts: [text] });
  }
  return runs.map(({ placement, texts }) => ({ ...placement, text: texts.join(" ") }));
}

export function countWords(passages: readonly Passage[]): WordCounts {
  const counts = noWords();
  for (const { destination, text } of passages) counts[destination] += wordCount(text);
  return counts;
}

export function noWords(): WordCounts {
  return { copy: 0, site_wide: 0, navigation: 0, hidden: 0, excluded: 0, lost: 0 };
}

/** A sentence for each passage that was lost, with its first words. */
export function describeLosses(passages: readonly Passage[]): string[] {
  return passages
    .filter(({ destination, text }) => destination === "lost" && /[\p{L}\p{N}]/u.test(text))
    .map(({ reason, text }) => `${quote(shorten(oneLine(text), 80))} is not in the copy: ${reason}.`);
}
