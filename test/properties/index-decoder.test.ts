import * as fc from "fast-check";
import { expect, test } from "vitest";
import { eachWord } from "../../src/search/analysis/words.ts";
import { decodePostings, documentOf, encodePostings, slotOf } from "../../src/search/layout/postings.ts";
import { checkProperty, textOf } from "../support/properties.ts";

const DOCUMENTS = 10_000_000;

test("postings decode to what was encoded", async () => {
  // A gap of each bit length is equally likely, so that every length of varint is tried.
  const gap = fc.nat(18).chain((bits) => fc.nat(2 ** bits - 1));
  const postings = fc.array(fc.record({ gap, isSection: fc.boolean(), impact: fc.nat(63) }), { maxLength: 20 });
  await checkProperty(
    500,
    fc.property(postings, (rows) => {
      let last = -1;
      let section = -1;
      const places = rows.map((row) => {
        section = row.isSection && last >= 0 ? section + 1 + (row.gap % 1500) : -1;
        if (section === -1) last += 1 + row.gap;
        return [last, section];
      });
      const impacts = rows.map((row) => row.impact);
      const text = encodePostings(2, (visit) => {
        for (const [at, place] of places.entries()) visit(1, ...place, impacts[at]);
      })(1);
      const decoded = decodePostings(text, last + 1);
      expect([[...decoded.slots], [...decoded.impacts]]).toEqual([places.map((place) => slotOf(...place)), impacts]);
      if (last >= 0)
        expect([decodePostings(text, last), decodePostings(text.slice(0, -1), DOCUMENTS)]).toEqual([
          undefined,
          undefined,
        ]);
    }),
  );
});

test("any text is refused, or gives documents that exist, in rising order", async () => {
  await checkProperty(
    3000,
    fc.property(textOf([..."AABf_-9gz", "_____", "é", " ", "\0"], 10), (text) => {
      const slots = [...(decodePostings(text, DOCUMENTS)?.slots ?? [])];
      expect(
        slots.every((slot, at) => slot > (slots[at - 1] ?? -1) && documentOf(slot) < DOCUMENTS),
        text,
      ).toBe(true);
    }),
  );
});

test("words lie within their text, and split no character", async () => {
  const pieces = ["a", "C", "+", "#", ":", ".", "_", " ", "\u0301", "山", "𠮷", "𝐀", "🍜", "ก", "ー", "\xad"];
  await checkProperty(
    2000,
    fc.property(textOf(pieces, 16), (text) => {
      eachWord(text, (start, end) =>
        expect(start < end && end <= text.length && text.slice(start, end).isWellFormed(), text).toBe(true),
      );
    }),
  );
});
