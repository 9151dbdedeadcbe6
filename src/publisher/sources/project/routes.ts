import { posix } from "node:path";
import { Failure } from "../../../core/problem.ts";
import { suggest } from "../../../core/suggest.ts";
import { mention } from "../../../core/text.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { locationOfKey, type SourceDocument, textOfKey } from "../../input/front-matter.ts";
import { parseTemplate } from "../../template/parse.ts";
import type { LoadContext } from "../common/source.ts";
import { pageUrl, sourceFiles, stemOf } from "../common/source-files.ts";
import { readPageFile } from "../pages/page-file.ts";
import type { PagePlan, ParsedCollection, SitePlan } from "../pages/plan.ts";

/** A route such as `[slug].mira` makes one page for each entry of a collection. */
const DYNAMIC = /^\[.*\]$/;

function collectionOf(
  route: SourceDocument,
  folder: string,
  collections: readonly ParsedCollection[],
): ParsedCollection {
  const name = textOfKey(route, "collection") ?? posix.basename(folder);
  const collection = collections.find((known) => known.name === name);
  if (collection) return collection;
  const names = collections.map((known) => known.name);
  throw new Failure({
    code: "unknown_collection",
    ...locationOfKey(route, "collection"),
    message: name
      ? `There is no collection ${mention(name)}. ${suggest(name, names)}`
      : "This dynamic route names no collection.",
    hint: 'Name a folder of content/ in its front matter, as in "collection: posts".',
  });
}

function planRoute(route: SourceDocument, collections: readonly ParsedCollection[]): PagePlan[] {
  const { file } = route;
  const folder = posix.dirname(file).slice("routes/".length);
  const stem = stemOf(file);
  const template = /\.mira$/i.test(file) ? parseTemplate(route) : undefined;
  if (!DYNAMIC.test(stem))
    return [{ url: pageUrl(stem === "index" ? folder : posix.join(folder, stem), file), source: route, template }];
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
    source: route,
    template,
    entry,
    collection,
  }));
}

const ROUTE_FILES = /\.(?:mdx?|markdown|mira)$/i;

/** Searches the route's text for its collection, since the front matter may be the part that is broken. */
function collectionNamedIn(text: string, file: string): string {
  return /(?:^collection|"collection")\s*[:=]\s*["']?([\w-]+)/m.exec(text)?.[1] ?? posix.basename(posix.dirname(file));
}

/**
 * Plans the pages of routes/. A collection counts as routed even if its route is a draft or is broken: its entries were
 * meant to be pages, and must not be published as data in their place.
 */
export function planRoutes(
  files: ProjectFiles,
  collections: readonly ParsedCollection[],
  context: LoadContext,
): Pick<SitePlan, "pages" | "routedCollections"> {
  const { findings } = context;
  const routedCollections = new Set<string>();
  const pages = sourceFiles(files, findings, "routes", ROUTE_FILES).flatMap((file) => {
    let text = "";
    const planned = findings.attempt(file, () => {
      text = files.text(file);
      const pageFile = readPageFile(files, context, file);
      return !pageFile || pageFile.isDraft ? [] : planRoute(pageFile.document, collections);
    });
    if (DYNAMIC.test(stemOf(file))) routedCollections.add(collectionNamedIn(text, file));
    return planned ?? [];
  });
  return { pages, routedCollections };
}
