import { expect, test } from "vitest";
import { checkFields } from "../src/core/fields/check.ts";
import { readFields } from "../src/core/fields/declare.ts";

test.each([
  ["string", ["", "a"], [1, true, []]],
  ["number", [0, -1.5], ["2", true]],
  ["integer", [0, -3], [1.5, "1", 2 ** 60]],
  ["boolean", [true, false], ["true", 0]],
  [
    "date",
    ["2028-02-29", "2000-02-29"],
    ["2027-02-29", "2100-02-29", "2027-04-31", "2027-13-01", "2027-3-1", "2027-03-01\n"],
  ],
  ["time", ["00:00", "23:59:59"], ["24:00", "7:30", "19:60"]],
  [
    "datetime",
    ["2027-03-01T19:30", "2027-03-01 19:30:05.25+02:00"],
    ["2027-02-30T19:30", "2027-03-01", "2027-03-01T25:00Z"],
  ],
  ["url", ["/a", "https://example.test"], ["example.test", "javascript:alert(1)"]],
  [
    "email",
    ["a+b@example.test", "zoë@bücher.example"],
    ["a@b", "a b@example.test", "a@example.test\nBcc: b@example.test", "a,b@example.test"],
  ],
  ["object", [{}], [[], "a"]],
  ["string[]", [[], ["a"]], ["a", [1], [null]]],
  ["number[]?", [null, [1]], [["1"]]],
  ["object[]", [[{}]], [[[]]]],
  [{ type: "string", enum: ["a", "b"] }, ["a"], ["A", ""]],
  [{ type: "string[]", enum: ["a"], max_length: 2 }, [["a", "a"]], [["b"], ["a", "a", "a"]]],
  [{ type: "string", max_length: 2 }, ["🍜🍜"], ["abc"]],
  [{ type: "number", min: 0, max: 8, optional: true }, [0, 8, null], [-1, 8.5]],
  [{ type: "date", min: "2027-03-01" }, ["2027-03-01"], ["2027-02-28"]],
  [{ type: "time", min: "17:00", max: "22:00" }, ["17:00:00", "22:00:00"], ["16:59:59", "22:00:01"]],
  [{ type: "datetime", max: "2027-03-01T12:00Z" }, ["2027-03-01T13:00+01:00"], ["2027-03-01T11:30-01:00"]],
])("%j", (declared, good, bad) => {
  const { fields, faults } = readFields({ value: declared });
  expect(faults).toEqual([]);
  const passes = (value) => checkFields(fields, { value }).length === 0;
  expect([...good, ...bad].filter(passes)).toEqual(good);
});

test("inherited names are not values", () => {
  const { fields } = readFields({ toString: "string" });
  expect(checkFields(fields, {})).toMatchObject([{ kind: "missing" }]);
});
