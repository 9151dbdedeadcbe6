import { posix } from "node:path";
import { Failure, type Problem } from "../../../core/problem.ts";
import type { Action } from "../../../format/action.ts";
import { decodePath } from "../../../format/paths.ts";
import { parseDocument, type SourceDocument } from "../../input/front-matter.ts";
import { MARKDOWN_NAME } from "../../input/includable.ts";
import { decodeText, MAX_TEXT_BYTES } from "../../input/text.ts";
import { withoutComments } from "../../markdown/comments.ts";
import type { Origin } from "../../markdown/dialects/passage.ts";
import type { PlainDocument } from "../../markdown/dialects/rewrite.ts";
import { checkMarkdownLimits } from "../../markdown/limits.ts";
import { type ConvertedMdx, mdxToMarkdown } from "../../markdown/mdx.ts";
import { type RenderedMarkdown, renderMarkdown } from "../../markdown/render.ts";
import { emptyRenderLog, type RenderLog } from "../../markup/render-log.ts";
import { markdownReferences } from "../../markup/resolve-tags.ts";
import { Resolver } from "../../markup/resolver.ts";
import type { SiteMap } from "../../markup/site-map.ts";
import type { AssetLookup } from "../../site/assets.ts";
import { type Templates, templateNames } from "../../template/templates.ts";
import type { Converter } from "../common/converter.ts";
import { applyComponents } from "./components.ts";
import { findUnreadTags } from "./unread-tags.ts";

/** A Markdown file whose `body` has no comments left. */
export interface ParsedMarkdown extends SourceDocument {
  readonly bodyWithComments: string;
  readonly warnings: readonly Problem[];
}

/** What a Markdown text can refer to. */
export interface MarkdownContext {
  readonly map: SiteMap;
  readonly actions: readonly Action[];
  readonly components: Templates;
  /** The files that have been looked up so far. Any other counts as missing: see `requestedFiles`. */
  readonly assets: ReadonlyMap<string, AssetLookup>;
}

/** A Markdown text as HTML and as a copy, before any layout. It is fit to publish only if its log has no errors. */
export interface Body extends RenderedMarkdown {
  readonly log: RenderLog;
  /** The CSS of the components that it uses. */
  readonly css: string;
  /** The files that it looked for. If one exists that the context lacked, the text must be converted again with it. */
  readonly requestedFiles: ReadonlySet<string>;
}

/** Converts the Markdown and MDX that a site is written in. */
export const markdownConverter = {
  fileName: MARKDOWN_NAME,
  maxBytes: MAX_TEXT_BYTES,
  parse,
  convert,
} satisfies Converter<ParsedMarkdown, MarkdownContext, Body>;

function parse(bytes: Uint8Array, file: string): ParsedMarkdown {
  const document = parseDocument(decodeText(bytes, file), file);
  checkMarkdownLimits(document);
  const { body, warnings } = withoutComments(document);
  return { bodyWithComments: document.body, warnings, ...document, body };
}

/** The address of a Markdown image or a `src` attribute, if it has no scheme and names a picture. */
const LOCAL_PICTURE = /(?:\]\(|src=")([^\s"():]{1,300}\.(?:png|jpe?g|gif|webp|avif|svg))[\s")]/gi;

/** Guesses which pictures `convert` will ask for. Giving it those at once saves a second conversion of most texts. */
export function likelyPictures({ file, body }: SourceDocument): string[] {
  return [...body.matchAll(LOCAL_PICTURE)].flatMap(([, address = ""]) => {
    const path = decodePath(address);
    if (path.startsWith("@/")) return path.slice(2);
    return path.startsWith("/") ? [`public${path}`, posix.join(".", path)] : posix.join(posix.dirname(file), path);
  });
}

/** Finds where a line of a document was written, before includes and callouts moved it. */
function originOf({ file, bodyLine, origins }: PlainDocument, line: number): Origin {
  return origins?.[line - bodyLine] ?? { file, line };
}

function atOrigin(document: PlainDocument, problem: Problem): Problem {
  return problem.line === undefined ? problem : { ...problem, ...originOf(document, problem.line) };
}

function readMdx(document: PlainDocument): ConvertedMdx {
  try {
    const converted = mdxToMarkdown(document);
    return { ...converted, uses: converted.uses.map((use) => ({ ...use, line: originOf(document, use.line).line })) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(error.problems.map((problem) => atOrigin(document, problem)));
  }
}

function convert(document: PlainDocument, url: string, { map, actions, components, assets }: MarkdownContext): Body {
  const log = emptyRenderLog();
  const requestedFiles = new Set<string>();
  const lookUpAsset = (file: string): AssetLookup => {
    requestedFiles.add(file);
    return assets.get(file);
  };
  const resolverFor = (file: string, includedBy?: string): Resolver =>
    new Resolver({ map, actions, lookUpAsset }, file, url, log, includedBy);

  const { markdown, uses, lineInFile } = readMdx(document);
  const references = markdownReferences((lineInText) => {
    const { file, line } = originOf(document, lineInFile(lineInText));
    return { resolver: resolverFor(file, document.file), line };
  });
  const rendered = renderMarkdown(markdown, references, { githubAnchors: map.linkStyle === "github" });
  const { html, copy, css } =
    uses.length > 0
      ? applyComponents(rendered, { file: document.file, uses }, components, resolverFor)
      : { html: rendered.html, copy: rendered.copy, css: "" };

  const unreadTags = findUnreadTags(document, rendered.html, templateNames(components));
  log.warnings.push(...unreadTags.map((problem) => atOrigin(document, problem)));
  const { headings, aliases, hasRawHtml } = rendered;
  for (const { id } of headings) log.ids.add(id);
  for (const alias of aliases) log.ids.add(alias);
  return { html, copy, css, headings, aliases, hasRawHtml, log, requestedFiles };
}
