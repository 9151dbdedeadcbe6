import { openSite } from "foyerkit";
import { expect, onTestFinished, test } from "vitest";
import { folder, page } from "../support/command.ts";

/** Queries a collection whose entries hold these values in the field `at`. */
function collectionOf(values) {
  const entries = values.map((at, index) => [`content/events/e${index}.md`, page({ title: "Event", at })]);
  const site = openSite({ root: folder({ "routes/index.md": "Home", ...Object.fromEntries(entries) }) });
  onTestFinished(() => site.close());
  const query = (input) => site.callTool("list_entries", { collection: "events", ...input });
  const found = async (input) => {
    const { text, isError } = await query(input);
    expect(isError, text).toBeFalsy();
    return JSON.parse(text).entries.map(({ at }) => at);
  };
  return { query, where: (at) => found({ where: { at }, sort: "at" }), sorted: (sort = "at") => found({ sort }) };
}

test("times of day compare by the clock, however they are written", async () => {
  const times = ["12:15 AM", "9:30", "10:00", "12 p.m.", "18:00:30", "7:30pm"];
  const { where, sorted } = collectionOf(times.toReversed());
  expect(await sorted()).toEqual(times);
  expect(await where({ lt: "12:00" })).toEqual(times.slice(0, 3));
  expect(await where({ gte: "9:30", lte: "6:30 pm" })).toEqual(times.slice(1, 5));
  expect(await where("09:30:00")).toEqual(["9:30"]);
  expect(await where({ in: ["19:30", "0:15"] })).toEqual(["12:15 AM", "7:30pm"]);
});

test("a day, a month or a year in a query covers all of itself, on the entry's own calendar", async () => {
  const day = ["2027-03-05", "2027-03-05 9:00", "2027-03-05T19:30", "2027-03-05T23:30:00-05:00"];
  const [before, after] = ["2027-03-04T23:59:59.9", "2027/4/1"];
  const { where } = collectionOf([after, ...day, before]);
  expect(await where({ gte: "2027-03-05", lte: "2027-03-05" })).toEqual(day);
  expect(await where("2027-03-05")).toEqual(day);
  expect(await where({ ne: "2027-03-05" })).toEqual([before, after]);
  expect(await where({ gt: "2027-03-05" })).toEqual([after]);
  expect(await where({ lt: "2027-03-05" })).toEqual([before]);
  expect(await where({ lte: "2027-03" })).toEqual([before, ...day]);
  expect(await where({ gte: 2027, lte: "2027" })).toHaveLength(6);
  expect(await where({ gt: "2027-03-05T19:30:00", lt: "2027-03-06T00:00" })).toEqual(day.slice(3));
});

test("moments with offsets compare as instants", async () => {
  const moments = [
    "2027-03-06T01:00+09:00",
    "2027-03-05 18:00:00 +0100",
    "2027-03-05T18:00Z",
    "2027-03-05T14:00-05:00",
  ];
  const { where, sorted } = collectionOf(moments.toSorted());
  expect(await sorted()).toEqual(moments);
  expect(await sorted("-at")).toEqual(moments.toReversed());
  expect(await where({ lt: "2027-03-05T18:00:00Z" })).toEqual(moments.slice(0, 2));
  expect(await where("2027-03-05T20:00+02:00")).toEqual([moments[2]]);
});

test.each([
  ["2027-03-05", "March 1", "YYYY-MM-DD"],
  ["2027-03-05", "2027-02-30", "YYYY-MM-DD"],
  ["2027-03-05T19:30", "12:00", "YYYY-MM-DD"],
  ["9:30", 12, "HH:MM"],
  ["5/3/2027", "2027-03-01", "compare them yourself"],
  ["9h30", "12:00", "compare them yourself"],
  ["09:00-12:00", "12:00", "compare them yourself"],
])("%j is not put in order with %j", async (held, wanted, hint) => {
  const result = await collectionOf([held]).query({ where: { at: { lt: wanted } } });
  expect(result).toMatchObject({ isError: true, text: expect.stringContaining(hint) });
});

test("a stray value is left out of a range and named, and a sort says what it could not read", async () => {
  const { query, where } = collectionOf(["TBA", "2027-03-05", "2027-03-06", "2027-03-07", "March 9, 2027"]);
  expect(await where({ gt: "2027-03-06" })).toEqual(["2027-03-07"]);
  expect((await query({ where: { at: { gt: "2027-03-06" } } })).notes).toEqual([
    expect.stringContaining("In 2 entries"),
  ]);
  expect((await query({ sort: "at" })).notes).toEqual([expect.stringContaining('"March 9, 2027" are sorted as text')]);
});

test("versions and codes still compare as text", async () => {
  const { where } = collectionOf(["1.1", "1.10", "007", "2023-24"]);
  expect(await where("1.10")).toEqual(["1.10"]);
  expect(await where("007")).toEqual(["007"]);
  expect(await where("2023-24")).toEqual(["2023-24"]);
});
