import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { checkFields, withoutNulls } from "../../src/core/fields/check.ts";
import { readFields } from "../../src/core/fields/declare.ts";
import { inputSchema } from "../../src/core/fields/schema.ts";
import { TYPE_NAMES } from "../../src/core/fields/types.ts";
import { forSeeds } from "../support/random.ts";

const SCALARS = [
  null,
  true,
  0,
  -1,
  1.5,
  2 ** 60,
  "",
  "2",
  "🍜🍜",
  "19:30",
  "2027-03-01",
  "2027-03-01T19:30",
  "/a",
  "a@example.test",
  "a\nb",
];

function anyValue(random, depth = 2) {
  const kind = random.below(depth > 0 ? 6 : 4);
  if (kind < 4) return random.pick(SCALARS);
  return kind === 4
    ? random.list(random.below(3), () => anyValue(random, depth - 1))
    : { a: anyValue(random, depth - 1) };
}

test("what the check accepts fits the schema that agents are shown, and a refusal is one line that names the field", () => {
  const ajv = new Ajv({ validateFormats: false, addUsedSchema: false });
  forSeeds(300, (random) => {
    const options = random.list(random.below(3), () => [
      random.pick(["min", "max", "max_length", "enum", "optional"]),
      anyValue(random),
    ]);
    const { fields, faults } = readFields({ size: { type: random.pick(TYPE_NAMES), ...Object.fromEntries(options) } });
    if (faults.length > 0) return;
    const fits = ajv.compile(inputSchema(fields));
    for (const input of random.list(40, () => ({ size: anyValue(random) }))) {
      const [fault] = checkFields(fields, input);
      if (fault) expect(fault.message).toMatch(/^size[^\n]*$/);
      else expect(fits(withoutNulls(input)), JSON.stringify([fields, input])).toBe(true);
    }
  });
});

test("a date passes exactly if the calendar has it", () => {
  const { fields } = readFields({ day: "date" });
  forSeeds(3000, (random) => {
    const [year, month, day] = [
      random.pick([0, 1900, 2000, 2024, random.below(10_000)]),
      random.below(14),
      random.below(33),
    ];
    const isLeap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
    const days = [0, 31, isLeap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 0][month];
    const text = [year, month, day].map((part, at) => String(part).padStart(at ? 2 : 4, "0")).join("-");
    expect(checkFields(fields, { day: text }).length === 0, text).toBe(day >= 1 && day <= days);
  });
});
