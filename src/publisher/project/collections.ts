import { checkDeclared, checkFields, type FieldFault } from "../../core/fields/check.ts";
import type { Field } from "../../core/fields/types.ts";
import { compareText, type JsonObject } from "../../core/json.ts";
import { Failure, type Problem } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import { CONFIG_FILE, isContentName, isSitePath } from "../../format/paths.ts";
import type { CollectionSchema, Config } from "../config/load.ts";
import type { Findings } from "../findings.ts";
import type { ProjectFiles } from "../input/files.ts";
import { placeOfKey, type SourceDocument, textOfKey } from "../input/front-matter.ts";
import { draftFolderOf, isMarkKey } from "../input/private-marks.ts";
import { readPageSource } from "./page-source.ts";
import { MARKDOWN_FILE, sourceFiles, stemOf } from "./sources.ts";

export interface EntrySource {
  readonly document: SourceDocument;
  readonly slug: string;
}

export interface CollectionSource {
  readonly name: string;
  readonly fields: readonly Field[];
  /** In order, and without drafts. */
  readonly entries: readonly EntrySource[];
}

/** Keys that steer the build, and so need no declaration. */
const STEERING_KEYS = [
  ...["slug", "draft", "layout", "transition", "reading_time", "toc", "order", "robots"],
  ...["canonical", "updated", "faq", "image", "image_alt", "author"],
];

function fieldProblems(document: SourceDocument, name: string, { fields, strict }: CollectionSchema): Problem[] {
  const schemaKey = `collections.${name}.fields in ${CONFIG_FILE}`;
  const hints: Record<FieldFault["kind"], string> = {
    missing: `Add it to the front matter, or mark it optional under ${schemaKey}.`,
    invalid: `Correct the value (quotes make it text), or its type under ${schemaKey}.`,
    undeclared: `Remove it, or declare it under ${schemaKey}.`,
  };
  const faults =
    strict && fields.length > 0
      ? checkFields(fields, document.meta, [...STEERING_KEYS, ...Object.keys(document.meta).filter(isMarkKey)])
      : checkDeclared(fields, document.meta);
  return faults.map(({ field, kind, message }) => ({
    code: "invalid_entry",
    ...placeOfKey(document, field),
    message,
    hint: hints[kind],
  }));
}

function readEntry(document: SourceDocument, name: string, schema: CollectionSchema | undefined): EntrySource {
  const problems = schema ? fieldProblems(document, name, schema) : [];
  const refuse = (key: string, message: string, hint: string): void => {
    problems.push({ code: "invalid_entry", ...placeOfKey(document, key), message, hint });
  };
  const slug = textOfKey(document, "slug") ?? stemOf(document.file);
  if (/[\s/?#]/.test(slug) || !isSitePath(`/${slug}/`)) {
    refuse(
      "slug",
      `The slug ${mention(slug)} cannot be one step of a URL.`,
      "Set a slug that is not . or .., and has no space, /, \\, ? or #.",
    );
  }
  const { order = null } = document.meta;
  if (order !== null && typeof order !== "number" && !/^\d+$/.test(String(order))) {
    refuse("order", `order must be a number, got ${mention(order)}.`, "Write a number, such as 10.");
  }
  if (problems.length > 0) throw new Failure(problems);
  return { document, slug };
}

function compareEntries(a: EntrySource, b: EntrySource): number {
  const order = ({ order }: JsonObject): number => Number(order ?? Number.MAX_VALUE);
  const date = ({ date }: JsonObject): string => String(date ?? "");
  const [first, second] = [a.document.meta, b.document.meta];
  return order(first) - order(second) || compareText(date(second), date(first)) || compareText(a.slug, b.slug);
}

function loadEntries(
  files: ProjectFiles,
  findings: Findings,
  name: string,
  schema: CollectionSchema | undefined,
): EntrySource[] {
  const bySlug = new Map<string, EntrySource>();
  const fields = schema?.fields.map((field) => field.name);
  for (const file of sourceFiles(files, findings, `content/${name}`, MARKDOWN_FILE)) {
    const source = findings.attempt(file, () => readPageSource(files, findings, file, fields));
    if (!source) continue;
    const entry = findings.attempt(file, () => readEntry(source.document, name, schema), source.isDraft);
    if (!entry || source.isDraft) continue;
    if (entry.document.meta.url !== undefined) {
      const message = "url is replaced by the address of the entry's own page.";
      findings.warn({
        code: "reserved_field",
        ...placeOfKey(entry.document, "url"),
        message,
        hint: "Call the field link or website.",
      });
    }
    const rival = bySlug.get(entry.slug)?.document.file;
    const message = `${file} and ${rival} both have the slug ${mention(entry.slug)}.`;
    if (rival) findings.leaveOutFor({ code: "duplicate_url", file, message, hint: "Give one of them another slug." });
    else bySlug.set(entry.slug, entry);
  }
  return [...bySlug.values()].sort(compareEntries);
}

export function loadCollections(files: ProjectFiles, config: Config, findings: Findings): CollectionSource[] {
  const names = files.folders("content", findings.leaveOutFor);
  for (const [name, { place }] of config.collections) {
    if (names.includes(name)) continue;
    const message = `collections.${name} has no folder content/${name}/.`;
    findings.errors.push({
      code: "invalid_config",
      ...place,
      message,
      hint: "Create the folder, or correct the name.",
    });
  }
  const collections = names.map((name) => {
    if (!isContentName(name)) {
      const hint = "Rename the folder, with ASCII letters, digits, _ and - only.";
      findings.errors.push({
        code: "invalid_name",
        file: `content/${name}`,
        message: "A collection cannot have this name.",
        hint,
      });
    }
    const schema = config.collections.get(name);
    return { name, fields: schema?.fields ?? [], entries: loadEntries(files, findings, name, schema) };
  });
  return collections.filter(({ name }) => !draftFolderOf(`${name}/`));
}
