import { compile } from "css-select";
import * as z from "zod";
import { isTimeZone } from "../../core/fields/calendar.ts";
import { TYPE_NAMES } from "../../core/fields/types.ts";
import { isObject, type JsonObject } from "../../core/json.ts";

const typeName = { enum: TYPE_NAMES.flatMap((name) => [name, `${name}?`]) };
const bound = { type: ["number", "string"] };

const timeZone = z.string().refine(isTimeZone, 'must be an IANA time zone, such as "Europe/Lisbon"');

export const collectionChoices = z.strictObject({
  collection: z.string().describe("The collection whose entries are the choices."),
  field: z.string().optional().describe("The key of an entry that is its choice. Default: title."),
});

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
          enum: {
            anyOf: [
              { type: "array", minItems: 1 },
              {
                type: "object",
                required: ["collection"],
                properties: { collection: { type: "string" }, field: { type: "string" } },
              },
            ],
          },
          min: bound,
          max: bound,
          max_length: { type: "integer", minimum: 1 },
          weekdays: { type: "array", minItems: 1, items: { type: "string" } },
          closed: { type: "array", items: { type: "string" } },
          step: { type: "integer", minimum: 1, maximum: 1440 },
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

const publicPath = z.string().regex(/^\/(?!\/)/, "must be a path in public/ that begins with /");
const permission = z.enum(["allow", "disallow"], 'must be "allow" or "disallow"');
const cssValue = z.string().regex(/^[^{};<]+$/, "must be a CSS value, with no {, }, ; or <");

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
  time_zone: timeZone.optional().describe("The zone whose date is today for its actions. Default: UTC."),
  image: publicPath.optional().describe("The picture for links to the site: a path in public/."),
  image_alt: z.string().optional().describe("What that picture shows."),
  twitter: z
    .string()
    .regex(/^@\S+$/, "must be a handle that begins with @")
    .optional()
    .describe("The site's handle on X."),
  theme_color: z.string().optional().describe("The colour of the browser's own bars."),
  same_as: z.array(z.string()).optional().describe("The addresses of the site's profiles elsewhere."),
});

export const agentsSection = z.strictObject({
  twins: z.boolean().default(true).describe("Publish Markdown copies, llms.txt and llms-full.txt."),
  content: z.boolean().default(true).describe("Publish collections and data files."),
  robots: z
    .record(z.string().regex(/^[^\n\r#:]+$/), permission, "must give a rule for each crawler's name")
    .optional()
    .describe("A rule in robots.txt for each crawler's name, or for *."),
  search: permission.optional().describe("Whether search engines may index the site."),
  answers: permission.optional().describe("Whether AI may use the site in its answers."),
  training: permission.optional().describe("Whether AI may be trained on the site."),
});

export const collectionSection = z.strictObject({
  fields: fields.default({}),
  strict: z.boolean().default(true).describe("Refuse front matter keys that are not declared."),
  source: z.unknown().optional().describe("Mira's remote source. Foyer refuses it, since content would be missing."),
});

const guestLabel = z
  .string()
  .max(200)
  .regex(/^.*\S.*$/, "must be one line that is not blank");

function isSuccessUrl(address: string): boolean {
  return /^\/(?!\/)\S*$/.test(address) || (/^https?:\/\/\S+$/.test(address) && URL.canParse(address));
}

export const actionSection = z.strictObject({
  description: z.string().describe("What the action does, and any rules an agent should follow."),
  input: fields.default({}),
  endpoint: z.string().describe("Where the input is posted: https://, or http://localhost while developing."),
  confirm: z.boolean().default(true).describe("Ask the person first. Only --root honours false."),
  encoding: z
    .literal("form", 'must be "form", or left out for JSON')
    .optional()
    .describe("Post the input as a browser posts a form."),
  constants: z.record(z.string(), z.string()).optional().describe("Fixed fields, such as form-name."),
  success: z.array(z.int()).optional().describe("Statuses besides 2xx that mean it was taken, such as [303]."),
  title: guestLabel.optional().describe("What the gateway's pages and emails call the action."),
  lang: z.string().optional().describe("The language of those pages and emails. Default: site.lang."),
  labels: z.record(z.string(), guestLabel).optional().describe("What guests see each field called."),
  strings: z.record(z.string(), z.string().max(1000)).optional().describe("Replaces the gateway's words for a guest."),
  success_url: z
    .string()
    .refine(isSuccessUrl, "must be a path that begins with /, or an https:// address")
    .optional()
    .describe("Where a browser goes once the gateway has taken its form. Default: the receipt."),
  time_zone: timeZone.optional().describe("The zone whose date is today. Default: site.time_zone."),
  // core/fields checks this too.
  capacity: z
    .custom<JsonObject>(isObject, 'must be an object, such as {"per": ["date"], "max": 40}')
    .meta({
      description: "How many seats each slot has. The gateway's inbox enforces it.",
      type: "object",
      required: ["per", "max"],
      additionalProperties: false,
      properties: {
        per: { type: "array", items: { type: "string" } },
        sum: { type: "string" },
        max: { type: "integer" },
      },
    })
    .optional(),
});

const selector = z.string().refine(isSelector, "must be a CSS selector");

export const indexSection = z.strictObject({
  content: selector.optional().describe("The elements that hold a page's content, where the usual rules choose badly."),
  drop: z.array(selector).default([]).describe("Elements to leave out."),
  exclude: z.array(z.string().min(1)).default([]).describe("Files and folders to leave out, as globs."),
});

export const searchSection = z.strictObject({
  language: z.string().min(1).optional().describe("The language that a search keeps to. Default: site.lang."),
  version: z
    .string()
    .min(1)
    .optional()
    .describe("The folder of the current version, such as v2, or all. Default: the newest."),
  weights: z
    .record(z.string().startsWith("/", "must begin with /"), z.number().min(0.05).max(4))
    .optional()
    .describe('Factors from 0.05 to 4 for pages whose URLs begin so, such as {"/changelog/": 0.3}.'),
});

export const fontSection = z.strictObject({
  family: cssValue.describe("The name that CSS uses for the font."),
  src: publicPath.describe("The font's file: a path in public/."),
  weight: z.union([cssValue, z.number()], 'must be a weight, such as "400"').default("400"),
  style: cssValue.default("normal"),
  preload: z.boolean().default(false).describe("Fetch it before the page needs it."),
});

const dataFileNames = z
  .array(
    z
      .string()
      .regex(/^(?:data\/)?[^/\\]+\.(?:csv|tsv|toml|json|ya?ml)$/i, "must be a file in data/, such as prices.csv"),
  )
  .optional();

export const headersSection = z.strictObject({
  emit: z.boolean().default(true).describe("Write security headers, content types and caching rules."),
  hsts: z.boolean().default(true).describe("Tell browsers to use only HTTPS, for two years."),
});

export const plainHostSection = z.strictObject({});

export const cloudflareSection = z.strictObject({
  project: z
    .string()
    .regex(/^[a-z\d][a-z\d-]{0,62}$/, "must be lowercase letters, digits and hyphens")
    .optional()
    .describe("The worker's name. Default: from the site's address."),
});

export const foyerSection = z.strictObject({
  highlight: z
    .boolean()
    .optional()
    .describe("Colour code blocks. Default: true in a project, false in a plain folder."),
  data: dataFileNames.describe("The CSV, TSV and TOML files in data/ to publish, such as prices.csv."),
  llms_full: z.boolean().optional().describe("Publish llms-full.txt, which holds every page. Default: true."),
  search: searchSection.optional().describe("What a search prefers."),
  index: indexSection.optional().describe("Options of `foyer index`."),
});

export const configFile = z.strictObject({
  $schema: z.string().optional(),
  site: siteSection.optional(),
  agents: agentsSection.optional(),
  collections: z.record(z.string(), collectionSection).optional(),
  actions: z.record(z.string(), actionSection).optional(),
  redirects: z.record(z.string(), z.string()).optional().describe("Old path to new path or address."),
  foyer: foyerSection.optional().describe("Options that only Foyer has."),
  scheme: z
    .enum(["dark", "light", "system"], 'must be "dark", "light" or "system"')
    .optional()
    .describe("The default style's colours. Default: dark in a project, system in a plain folder."),
  theme: z.record(z.string(), z.unknown()).optional().describe("CSS custom properties. Nested names are joined by -."),
  fonts: z.array(fontSection).optional().describe("Fonts that the site serves itself."),
  transitions: unused,
  prefetch: unused,
  budgets: unused,
  headers: headersSection.optional().describe("The response headers that are written for a host."),
  hosts: z
    .looseObject({
      cloudflare: cloudflareSection.optional(),
      netlify: plainHostSection.optional(),
      vercel: plainHostSection.optional(),
    })
    .optional()
    .describe("The hosts to write a function and files for, as --target does."),
});

export function isUnused(schema: unknown): boolean {
  return schema === unused;
}

export function configJsonSchema(): object {
  return z.toJSONSchema(configFile, { io: "input", target: "draft-7", unrepresentable: "any" });
}
