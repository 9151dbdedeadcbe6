import { posix } from "node:path";
import { Failure } from "../../core/problem.ts";
import { suggest } from "../../core/suggest.ts";
import { mention } from "../../core/text.ts";
import type { Findings } from "../findings.ts";
import type { ProjectFiles } from "../input/files.ts";
import { isDraft, placeOfKey, type SourceDocument, textOfKey } from "../input/front-matter.ts";
import { parseTemplate, type Template } from "../template/parse.ts";
import type { CollectionSource, EntrySource } from "./collections.ts";
import { pageUrl, readDocument, sourceFiles, stemOf } from "./sources.ts";

/** A page to render: a Markdown file, a template, or a template with one entry. */
export interface PagePlan {
  readonly url: string;
  readonly route: SourceDocument;
  readonly template?: Template;
  readonly entry?: EntrySource;
  readonly collection?: CollectionSource;
}

export function fileOf({ entry, route }: PagePlan): string {
  return (entry?.document ?? route).file;
}

function collectionOf(
  route: SourceDocument,
  folder: string,
  collections: readonly CollectionSource[],
): CollectionSource {
  const name = textOfKey(route, "collection") ?? posix.basename(folder);
  const collection = collections.find((known) => known.name === name);
  if (collection) return collection;
  const choices = suggest(
    name,
    collections.map((known) => known.name),
  );
  throw new Failure({
    code: "unknown_collection",
    ...placeOfKey(route, "collection"),
    message: name ? `There is no collection ${mention(name)}. ${choices}` : "This dynamic route names no collection.",
    hint: 'Name a folder of content/ in its front matter, as in "collection: posts".',
  });
}

function planRoute(route: SourceDocument, collections: readonly CollectionSource[]): PagePlan[] {
  const { file } = route;
  const [folder, stem] = [posix.dirname(file).slice("routes/".length), stemOf(file)];
  const template = /\.mira$/i.test(file) ? parseTemplate(route) : undefined;
  if (!/^\[.*\]$/.test(stem))
    return [{ url: pageUrl(stem === "index" ? folder : posix.join(folder, stem), file), route, template }];
  if (!template) {
    throw new Failure({
      code: "invalid_route",
      file,
      message: "A dynamic route must be a template.",
      hint: `Rename it to ${stem}.mira.`,
    });
  }
  const collection = collectionOf(route, folder, collections);
  return collection.entries.map((entry) => ({
    url: pageUrl(`${folder}/${entry.slug}`, file),
    route,
    template,
    entry,
    collection,
  }));
}

export function planRoutes(
  files: ProjectFiles,
  collections: readonly CollectionSource[],
  findings: Findings,
): PagePlan[] {
  return sourceFiles(files, findings, "routes", /\.(?:mdx?|mira)$/i).flatMap(
    (file) =>
      findings.attempt(file, () => {
        const route = readDocument(files, file);
        return isDraft(route.meta) ? [] : planRoute(route, collections);
      }) ?? [],
  );
}

/** Keeps the first page for each URL. */
export function withoutRivals(plans: readonly PagePlan[], findings: Findings): PagePlan[] {
  const owners = new Map<string, string>();
  return plans.filter((plan) => {
    const [file, rival] = [fileOf(plan), owners.get(plan.url)];
    if (!rival) return owners.set(plan.url, file);
    const message = `${rival} and ${file} would both be the page ${plan.url}.`;
    findings.leaveOutFor({ code: "duplicate_url", file, message, hint: "Rename or move one of them." });
    return false;
  });
}
