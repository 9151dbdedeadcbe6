import type { Json, JsonObject } from "../../core/json.ts";
import { Failure } from "../../core/problem.ts";
import type { SourceDocument } from "../input/front-matter.ts";
import { lowerToMarkdown } from "../markdown/mdx.ts";
import { type RenderedMarkdown, renderMarkdown } from "../markdown/render.ts";
import type { EntrySource } from "./collections.ts";
import { applyComponents } from "./components.ts";
import { markdownReferences } from "./markup.ts";
import { type LinkContext, Resolver, Trace } from "./resolver.ts";
import { slipsIn } from "./slips.ts";
import type { TemplateFolder } from "./template-folder.ts";

/** A Markdown file, rendered for one address. */
export interface Body extends RenderedMarkdown {
  readonly trace: Trace;
  /** Of the components that it uses. */
  readonly css: string;
}

const WORDS_PER_MINUTE = 230;

export function renderBody(document: SourceDocument, url: string, site: LinkContext, components: TemplateFolder): Body {
  const trace = new Trace();
  const resolverFor = (file: string): Resolver => new Resolver(site, file, url, trace);
  const { markdown, uses, inFile } = lowerToMarkdown(document);
  const references = markdownReferences(resolverFor(document.file), inFile);
  const rendered = renderMarkdown(markdown, references, { githubAnchors: site.map.isPlainFolder });
  const whole = uses.length > 0 && applyComponents(rendered, { file: document.file, uses }, components, resolverFor);
  trace.warnings.push(...slipsIn(document, rendered.html, components.names));
  if (trace.errors.length > 0) throw new Failure(trace.errors);
  for (const id of [...rendered.headings.map((heading) => heading.id), ...rendered.aliases]) trace.ids.add(id);
  return { ...rendered, css: "", ...whole, trace };
}

export function tableOfContents({ headings }: Body): Json {
  return headings.filter(({ level }) => level === 2 || level === 3).map(({ level, id, text }) => ({ level, id, text }));
}

export interface RenderedEntry extends EntrySource {
  readonly url: string | null;
  readonly body: Body;
}

/** An entry as templates see it. */
export function entryValue(entry: RenderedEntry, index: number, all: readonly RenderedEntry[]): JsonObject {
  const neighbour = (other: RenderedEntry | undefined): JsonObject | undefined =>
    other && { title: other.document.meta.title ?? other.slug, url: other.url };
  const { document, slug, url, body } = entry;
  const words = document.body.match(/\S+/g)?.length ?? 0;
  return {
    ...document.meta,
    slug,
    url,
    reading_time: document.meta.reading_time ?? Math.max(1, Math.ceil(words / WORDS_PER_MINUTE)),
    toc: tableOfContents(body),
    prev: neighbour(all[index - 1]),
    next: neighbour(all[index + 1]),
  };
}
