import { checkDeclared, checkFields, type FieldFault } from "../../../core/fields/check.ts";
import { compareText, type JsonObject } from "../../../core/json.ts";
import { Failure, type Problem } from "../../../core/problem.ts";
import { mention } from "../../../core/text.ts";
import { CONFIG_FILE, isContentName, isSitePath } from "../../../format/paths.ts";
import type { CollectionSchema } from "../../config/load.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { locationOfKey, type SourceDocument, textOfKey } from "../../input/front-matter.ts";
import { draftFolderOf, isMarkKey } from "../../input/private-marks.ts";
import type { LoadContext } from "../common/source.ts";
import { MARKDOWN_FILE, sourceFiles, stemOf } from "../common/source-files.ts";
import { readPageFile } from "../pages/page-file.ts";
import type { Entry, ParsedCollection } from "../pages/plan.ts";

/** The build itself reads these keys, so a collection need not declare them. */
const RESERVED_KEYS = [
  "slug",
  "draft",
  "layout",
  "transition",
  "reading_time",
  "toc",
  "order",
  "robots",
  "canonical",
  "updated",
  "faq",
  "image",
  "image_alt",
  "author",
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
      ? checkFields(fields, document.meta, [...RESERVED_KEYS, ...Object.keys(document.meta).filter(isMarkKey)])
      : checkDeclared(fields, document.meta);
  return faults.map(({ field, kind, message }) => ({
    code: "invalid_entry",
    ...locationOfKey(document, field),
    message,
    hint: hints[kind],
  }));
}

function readEntry(document: SourceDocument, name: string, schema: CollectionSchema | undefined): Entry {
  const problems = schema ? fieldProblems(document, name, schema) : [];
  const refuse = (key: string, message: string, hint: string): void => {
    problems.push({ code: "invalid_entry", ...locationOfKey(document, key), message, hint });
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

/** Sorts by `order`, then newest first, then by slug. */
function compareEntries(a: Entry, b: Entry): number {
  const order = ({ order }: JsonObject): number => Number(order ?? Number.MAX_VALUE);
  const date = ({ date }: JsonObject): string => String(date ?? "");
  const first = a.document.meta;
  const second = b.document.meta;
  return order(first) - order(second) || compareText(date(second), date(first)) || compareText(a.slug, b.slug);
}

export function loadEntries(
  files: ProjectFiles,
  context: Pick<LoadContext, "findings" | "includeDrafts">,
  name: string,
  schema: CollectionSchema | undefined,
): Entry[] {
  const { findings } = context;
  const bySlug = new Map<string, Entry>();
  const fields = schema?.fields.map((field) => field.name);
  for (const file of sourceFiles(files, findings, `content/${name}`, MARKDOWN_FILE)) {
    const pageFile = findings.attempt(file, () => readPageFile(files, context, file, fields));
    if (!pageFile) continue;
    const entry = findings.attempt(file, () => readEntry(pageFile.document, name, schema), pageFile.isDraft);
    if (!entry || pageFile.isDraft) continue;
    if (entry.document.meta.url !== undefined) {
      const message = "url is replaced by the address of the entry's own page.";
      findings.warn({
        code: "reserved_field",
        ...locationOfKey(entry.document, "url"),
        message,
        hint: "Call the field link or website.",
      });
    }
    const existing = bySlug.get(entry.slug)?.document.file;
    const message = `${file} and ${existing} both have the slug ${mention(entry.slug)}.`;
    if (existing) findings.leaveOut({ code: "duplicate_url", file, message, hint: "Give one of them another slug." });
    else bySlug.set(entry.slug, entry);
  }
  return [...bySlug.values()].sort(compareEntries);
}

export function loadCollections(files: ProjectFiles, context: LoadContext): ParsedCollection[] {
  const { config, findings } = context;
  const names = files.folders("content", findings.leaveOut);
  for (const [name, { location }] of config.collections) {
    if (names.includes(name)) continue;
    const message = `collections.${name} has no folder content/${name}/.`;
    findings.errors.push({
      code: "invalid_config",
      ...location,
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
    return { name, fields: schema?.fields ?? [], entries: loadEntries(files, context, name, schema) };
  });
  return collections.filter(({ name }) => !draftFolderOf(`${name}/`));
}
