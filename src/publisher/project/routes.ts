import { posix } from "node:path";
import { Failure } from "../../core/problem.ts";
import { suggest } from "../../core/suggest.ts";
import { mention } from "../../core/text.ts";
import { copyPath, LLMS_FULL_PATH, LLMS_PATH, MEDIA_PATH } from "../../format/paths.ts";
import type { Findings } from "../findings.ts";
import type { ProjectFiles } from "../input/files.ts";
import { placeOfKey, type SourceDocument, textOfKey } from "../input/front-matter.ts";
import { parseTemplate, type Template } from "../template/parse.ts";
import type { CollectionSource, EntrySource } from "./collections.ts";
import { readPageSource } from "./page-source.ts";
import { pageUrl, sourceFiles, stemOf } from "./sources.ts";

/** A page to render: a Markdown file, a template, or a template with one entry. */
export interface PagePlan {
  readonly url: string;
  readonly route: SourceDocument;
  readonly template?: Template;
  readonly entry?: EntrySource;
  readonly collection?: CollectionSource;
}

const DYNAMIC = /^\[.*\]$/;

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
  if (!DYNAMIC.test(stem))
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

const ROUTE_FILES = /\.(?:mdx?|markdown|mira)$/i;

/** `routed` names each collection that has a dynamic route, even a draft or a broken one: its entries were meant to be pages. */
export function planRoutes(
  files: ProjectFiles,
  collections: readonly CollectionSource[],
  findings: Findings,
): { plans: PagePlan[]; routed: Set<string> } {
  const routed = new Set<string>();
  const plans = sourceFiles(files, findings, "routes", ROUTE_FILES).flatMap((file) => {
    let text = "";
    const planned = findings.attempt(file, () => {
      text = files.text(file);
      const source = readPageSource(files, findings, file);
      return !source || source.isDraft ? [] : planRoute(source.document, collections);
    });
    // Read from the text, since the front matter may be what is broken.
    if (DYNAMIC.test(stemOf(file)))
      routed.add(
        /(?:^collection|"collection")\s*[:=]\s*["']?([\w-]+)/m.exec(text)?.[1] ?? posix.basename(posix.dirname(file)),
      );
    return planned ?? [];
  });
  return { plans, routed };
}

/** Keeps the first page for each address. */
export function withoutRivals(plans: readonly PagePlan[], findings: Findings): PagePlan[] {
  const generated = [LLMS_PATH, LLMS_FULL_PATH, MEDIA_PATH, "/index.html"];
  const owners = new Map(generated.map((path) => [copyPath(path), `the site's own ${path}`]));
  return plans.filter((plan) => {
    // By the copy's path, which / and /index/ share.
    const [file, rival] = [fileOf(plan), owners.get(copyPath(plan.url))];
    if (!rival) return owners.set(copyPath(plan.url), file);
    const message = `${rival} and ${file} would both be published at ${plan.url}.`;
    findings.leaveOutFor({ code: "duplicate_url", file, message, hint: "Rename or move one of them." });
    return false;
  });
}
