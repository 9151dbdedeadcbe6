import type { Problem } from "../../../core/problem.ts";
import type { IndexOptions } from "../../config/load.ts";
import type { AssetUse } from "../../site/assets.ts";
import type { Page, SiteInfo } from "../../site/site.ts";

/**
 * Turns documents of one format into plain data. Neither step does I/O or keeps state, and the bytes, the context and
 * the result all survive `structuredClone`. So a document can come from a network, and be converted on any thread.
 *
 * There are two steps because a source may need a first look at its documents in order to make the context.
 */
export interface Converter<Parsed = unknown, Context = ConversionContext, Result = Conversion> {
  /** Matches the names of files in this format. */
  readonly fileName: RegExp;
  /** A larger file is refused before it is read. */
  readonly maxBytes: number;
  /** Reads one document by itself. It throws a Failure that names `file` if the document is malformed. */
  parse(bytes: Uint8Array, file: string): Parsed;
  /** Makes the page at `url`. It may change `parsed`, so each parsed document is converted once. */
  convert(parsed: Parsed, url: string, context: Context): Result | Promise<Result>;
}

/** The blocks that a site's generator repeats on most pages. Each is identified by its text. */
export interface SiteTemplate {
  readonly blocks: ReadonlySet<string>;
  /** The length of the longest of those texts. */
  readonly maxLength: number;
  /** Whether one of the blocks is an `<h1>`, such as the site's name. */
  readonly hasTopHeading: boolean;
}

/** What a converter knows about the site that a finished document belongs to. */
export interface ConversionContext {
  readonly site: SiteInfo;
  readonly options: IndexOptions;
  readonly template: SiteTemplate;
  /** The languages whose site-wide text is known already, so that a converter can save the work of finding it. */
  readonly sampledLanguages: ReadonlySet<string | undefined>;
}

export type Conversion =
  | ConvertedPage
  | { readonly kind: "redirect"; readonly target: string }
  | { readonly kind: "left_out"; readonly reason: string; readonly isLoss: boolean };

export interface ConvertedPage {
  readonly kind: "page";
  readonly page: Page;
  /** The pictures and videos that it shows. The source fills in what only their files can tell. */
  readonly media: readonly AssetUse[];
  /** One sentence for each thing that the document has and its copy lacks. */
  readonly losses: readonly string[];
  readonly warnings: readonly Problem[];
  /** The text of each JSON-LD script. */
  readonly jsonLd: readonly string[];
  /** What its header and footer say, as Markdown. */
  readonly siteWideText?: { readonly lang: string | undefined; readonly markdown: string };
}
