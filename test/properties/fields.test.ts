import { Ajv } from "ajv";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkFields, withoutNulls } from "../../src/core/fields/check.ts";
import { readFields } from "../../src/core/fields/declare.ts";
import { inputSchema } from "../../src/core/fields/schema.ts";
import { TYPE_NAMES } from "../../src/core/fields/types.ts";
import { checkProperty } from "../support/properties.ts";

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

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    { arbitrary: fc.constantFrom(...SCALARS), weight: 4 },
    fc.array(tie("value"), { maxLength: 2 }),
    fc.record({ a: tie("value") }),
  ),
}));
const options = fc.dictionary(fc.constantFrom("min", "max", "max_length", "enum", "optional"), value, { maxKeys: 2 });
const inputs = fc.array(fc.record({ size: value }), { minLength: 1, maxLength: 80, size: "max" });

test("what the check accepts fits the schema that agents are shown, and a refusal is one line that names the field", async () => {
  const ajv = new Ajv({ validateFormats: false, addUsedSchema: false });
  await checkProperty(
    300,
    fc.property(fc.constantFrom(...TYPE_NAMES), options, inputs, (type, declared, given) => {
      const { fields, faults } = readFields({ size: { type, ...declared } });
      if (faults.length > 0) return;
      const fits = ajv.compile(inputSchema(fields));
      for (const input of given) {
        const [fault] = checkFields(fields, input);
        if (fault) expect(fault.message).toMatch(/^size[^\n]*$/);
        else expect(fits(withoutNulls(input)), JSON.stringify([fields, input])).toBe(true);
      }
    }),
  );
});

test("a date passes exactly if the calendar has it", async () => {
  const { fields } = readFields({ day: "date" });
  const years = fc.oneof(fc.constantFrom(0, 1900, 2000, 2024), fc.nat(9999));
  await checkProperty(
    3000,
    fc.property(years, fc.nat(13), fc.nat(32), (year, month, day) => {
      const isLeap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
      const days = [0, 31, isLeap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 0][month];
      const text = [year, month, day].map((part, at) => String(part).padStart(at ? 2 : 4, "0")).join("-");
      expect(checkFields(fields, { day: text }).length === 0, text).toBe(day >= 1 && day <= days);
    }),
  );
});
