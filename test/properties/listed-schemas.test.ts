import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkFields } from "../../src/core/fields/check.ts";
import { readFields } from "../../src/core/fields/declare.ts";
import { inputSchema } from "../../src/core/fields/schema.ts";
import { findViolation } from "../../src/gateway/base/json-schema.ts";
import { listedSchema } from "../../src/gateway/web/mcp/listed-schema.ts";
import { checkProperty } from "../support/properties.ts";

// Few names and values, so that random input often fits a random schema.
const name = fc.constantFrom("a", "b", "größe", "x-1");
const scalar = fc.constantFrom(null, true, 0, 1, 2.5, "", "a", "2027-03-01");
const { value, input } = fc.letrec((tie) => ({
  input: fc.dictionary(name, tie("value"), { maxKeys: 3, noNullPrototype: true }),
  value: fc.oneof({ maxDepth: 2 }, scalar, scalar, fc.array(tie("value"), { maxLength: 3 }), tie("input")),
}));
const type = fc.constantFrom("null", "boolean", "integer", "number", "string", "array", "object");

function schemas(isDraft7) {
  const { root, leaf } = fc.letrec((tie) => {
    const schema = fc.oneof(
      { maxDepth: 2 },
      tie("leaf"),
      tie("reference"),
      tie("object"),
      tie("list"),
      tie("combined"),
    );
    const several = (of) => fc.array(of, { minLength: 1, maxLength: 3 });
    const some = (keywords) => fc.record(keywords, { requiredKeys: [], noNullPrototype: true });
    const rest = fc.oneof(fc.constant(false), schema);
    const combining = (of) =>
      fc.tuple(fc.constantFrom("allOf", "anyOf", "oneOf"), several(of)).map((entry) => Object.fromEntries([entry]));
    return {
      leaf: fc.oneof(
        some({ type: fc.uniqueArray(type, { minLength: 1, maxLength: 3 }), minimum: fc.nat(1), maxLength: fc.nat(1) }),
        fc.record({ type, nullable: fc.constant(true) }),
        some({ const: value, format: fc.constant("date") }),
        fc.record({ enum: fc.uniqueArray(scalar, { minLength: 1 }) }),
      ),
      reference: fc.constantFrom({ $ref: "#/$defs/shared" }, { $ref: "#/$defs/a%20b" }),
      object: some({
        type: fc.constant("object"),
        properties: fc.dictionary(name, schema, { maxKeys: 3 }),
        patternProperties: fc.record({ "^x-": schema }),
        required: fc.uniqueArray(name, { maxLength: 1 }),
        additionalProperties: rest,
      }),
      list: some({
        type: fc.constant("array"),
        maxItems: fc.nat(2),
        prefixItems: several(schema),
        items: isDraft7 ? fc.oneof(rest, several(schema)) : rest,
        additionalItems: rest,
      }),
      combined: combining(schema),
      root: fc.tuple(tie("object"), fc.option(combining(fc.oneof(tie("object"), combining(tie("object")))))),
    };
  });
  const $schema = isDraft7 ? "http://json-schema.org/draft-07/schema#" : undefined;
  return fc
    .tuple(root, leaf, leaf)
    .map(([[own, combined], shared, spaced]) => ({ $schema, ...own, ...combined, $defs: { shared, "a b": spaced } }));
}

const checkerFor = (schema) =>
  formats(new Ajv2020({ strict: false, validateSchema: false, meta: false })).compile(schema);

test.each([false, true])(
  "whatever an action's schema accepts, its listed schema accepts (draft 7: %s)",
  async (isDraft7) => {
    let accepted = 0;
    await checkProperty(
      400,
      fc.property(schemas(isDraft7), fc.array(input, { minLength: 60, maxLength: 60 }), (schema, inputs) => {
        const text = JSON.stringify(schema);
        const listed = listedSchema(JSON.parse(text));
        expect(Object.keys(listed).filter((keyword) => keyword.endsWith("Of"))).toEqual([]);
        expect(JSON.stringify(listed)).not.toMatch(/"\$ref"|"type":\[/);
        const fitsListed = checkerFor(listed);
        for (const given of inputs.filter((candidate) => !findViolation(text, candidate, 1))) {
          accepted++;
          expect(fitsListed(given), JSON.stringify(given)).toBe(true);
        }
      }),
    );
    expect(accepted).toBeGreaterThan(2000);
  },
);

test("an action that is declared by fields is listed as taking all that its check takes", () => {
  const { fields } = readFields({
    at: "datetime",
    link: "url",
    mail: "email",
    size: { type: "string?", enum: ["S"] },
    tags: "string[]?",
  });
  const given = { at: "2027-03-01 19:30", link: "/menu/", mail: "zoë@bücher.example", size: null, tags: null };
  expect(checkFields(fields, given)).toEqual([]);
  expect(checkerFor(listedSchema(inputSchema(fields), { readsNullAsAbsent: true }))(given)).toBe(true);
});
