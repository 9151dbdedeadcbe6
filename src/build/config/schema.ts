import { compile } from "css-select";
import * as z from "zod";
import { TYPE_NAMES } from "../../core/fields/types.ts";
import { isObject, type JsonObject } from "../../core/json.ts";

const typeName = { enum: TYPE_NAMES.flatMap((name) => [name, `${name}?`]) };
const bound = { type: ["number", "string"] };

// core/fields checks these, since published sites need the same check. The schema here is only for editors.
const fields = z.custom<JsonObject>(isObject, 'must be an object, such as {"name": "string"}').meta({
  description: "Each field and its type. A final ? marks it optional.",
  type: "object",
  additionalProperties: {
    anyOf: [
      typeName,
      {
        type: "object",
        required: ["type"],
        additionalProperties: false,
        properties: {
          type: typeName,
          description: { type: "string" },
          optional: { type: "boolean" },
          enum: { type: "array", minItems: 1 },
          min: bound,
          max: bound,
          max_length: { type: "integer", minimum: 1 },
        },
      },
    ],
  },
});

/** A key of Mira's that Foyer accepts and does not act on. Using one gives a warning. */
const unused = z
  .unknown()
  .optional()
  .describe("Mira's option. Foyer accepts it with a warning, and does not act on it.");

function isSelector(text: string): boolean {
  try {
    return Boolean(text.trim() && compile(text));
  } catch {
    return false;
  }
}

function isSiteAddress(address: string): boolean {
  return /^https?:\/\/[^\s\\?#@]+$/.test(address) && URL.canParse(address);
}

export const siteSection = z.strictObject({
  title: z.string().optional().describe("The site's name."),
  description: z.string().optional().describe("Stands in for a page's missing description."),
  url: z
    .string()
    .refine(
      isSiteAddress,
      "must be an address that begins with https:// or http://, with no query, fragment or user name",
    )
    .optional()
    .describe("Where the site is served. Its path becomes the base path."),
  lang: z.string().optional().describe("The site's language, such as pt-BR. Default: en."),
  image: unused,
  image_alt: unused,
  twitter: unused,
  theme_color: unused,
  same_as: unused,
});

export const agentsSection = z.strictObject({
  twins: z.boolean().default(true).describe("Publish Markdown copies, llms.txt and llms-full.txt."),
  content: z.boolean().default(true).describe("Publish collections and data files."),
  robots: unused,
  search: unused,
  answers: unused,
  training: unused,
});

export const collectionSection = z.strictObject({
  fields: fields.default({}),
  strict: z.boolean().default(true).describe("Refuse front matter keys that are not declared."),
  source: z.unknown().optional().describe("Mira's remote source. Foyer refuses it, since content would be missing."),
});

export const actionSection = z.strictObject({
  description: z.string().describe("What the action does, and any rules an agent should follow."),
  input: fields.default({}),
  endpoint: z
    .string()
    .describe("Where the input goes, as a JSON POST: https://, or http://localhost while developing."),
  confirm: z.boolean().default(true).describe("Ask the person first. Only --root honours false."),
});

const selector = z.string().refine(isSelector, "must be a CSS selector");

export const indexSection = z.strictObject({
  content: selector.optional().describe("The elements that hold a page's content, where the usual rules choose badly."),
  drop: z.array(selector).default([]).describe("Elements to leave out."),
  exclude: z.array(z.string().min(1)).default([]).describe("Files and folders to leave out, as globs."),
});

export const foyerSection = z.strictObject({ index: indexSection.optional().describe("Options of `foyer index`.") });

export const configFile = z.strictObject({
  $schema: z.string().optional(),
  site: siteSection.optional(),
  agents: agentsSection.optional(),
  collections: z.record(z.string(), collectionSection).optional(),
  actions: z.record(z.string(), actionSection).optional(),
  redirects: z.record(z.string(), z.string()).optional().describe("Old path to new path or address."),
  foyer: foyerSection.optional().describe("Options that only Foyer has."),
  scheme: unused,
  theme: unused,
  fonts: unused,
  transitions: unused,
  prefetch: unused,
  budgets: unused,
  headers: unused,
  hosts: unused,
});

export function isUnused(schema: unknown): boolean {
  return schema === unused;
}

export function configJsonSchema(): object {
  return z.toJSONSchema(configFile, { io: "input", target: "draft-7", unrepresentable: "any" });
}
