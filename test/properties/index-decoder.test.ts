import { expect, test } from "vitest";
import { eachWord } from "../../src/search/analysis/words.ts";
import { decodePostings, encodePostings } from "../../src/search/layout/postings.ts";
import { forSeeds } from "../support/random.ts";

const DOCUMENTS = 10_000_000;

test("postings decode to what was encoded", () => {
  forSeeds(500, (random) => {
    let last = -1;
    const documents = random.list(random.below(20), () => (last += 1 + random.below(2 ** random.below(19))));
    const impacts = documents.map(() => random.below(64));
    const text = encodePostings(2, (visit) => {
      for (const [at, document] of documents.entries()) visit(1, document, impacts[at]);
    })(1);
    const decoded = decodePostings(text, last + 1);
    expect([[...decoded.documents], [...decoded.impacts]]).toEqual([documents, impacts]);
    if (last >= 0)
      expect([decodePostings(text, last), decodePostings(text.slice(0, -1), DOCUMENTS)]).toEqual([
        undefined,
        undefined,
      ]);
  });
});

test("any text is refused, or gives documents that exist, in rising order", () => {
  forSeeds(3000, (random) => {
    const text = random.text([..."AABf_-9gz", "_____", "é", " ", "\0"], 10);
    const documents = [...(decodePostings(text, DOCUMENTS)?.documents ?? [])];
    expect(
      documents.every((document, at) => document > (documents[at - 1] ?? -1) && document < DOCUMENTS),
      text,
    ).toBe(true);
  });
});

test("words lie within their text, and split no character", () => {
  forSeeds(2000, (random) => {
    const text = random.text(
      ["a", "C", "+", "#", ":", ".", "_", " ", "\u0301", "山", "𠮷", "𝐀", "🍜", "ก", "ー", "\xad"],
      16,
    );
    eachWord(text, (start, end) =>
      expect(start < end && end <= text.length && text.slice(start, end).isWellFormed(), text).toBe(true),
    );
  });
});
