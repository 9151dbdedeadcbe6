import type { Problem } from "../../../core/problem.ts";
import type { IndexOptions } from "../../config/load.ts";
import type { PageForm } from "../../forms/find.ts";
import type { Link } from "../../html/links.ts";
import type { Destination, Placement } from "../../html/placement.ts";
import type { AssetUse } from "../../site/assets.ts";
import type { Page, SiteInfo } from "../../site/site.ts";
import type { Stylesheet } from "../../styles/stylesheet.ts";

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
  /** The names of the icon buttons that several pages have. */
  readonly buttons: ReadonlySet<string>;
}

/** What matters of the stylesheets and scripts that a site has, by their paths from its root. */
export interface SiteResources {
  readonly stylesheets: ReadonlyMap<string, Stylesheet>;
  /** For each script, the selectors of the elements that it writes to. */
  readonly scripts: ReadonlyMap<string, readonly string[]>;
}

/** A run of a document's text, and where it went. */
export interface Passage extends Placement {
  readonly text: string;
}

/** How many words went to each destination. */
export type WordCounts = Record<Destination, number>;

/** What a converter knows about the site that a finished document belongs to. */
export interface ConversionContext {
  readonly site: SiteInfo;
  readonly options: IndexOptions;
  readonly template: SiteTemplate;
  readonly resources: SiteResources;
  /** Whether to say where each passage of the text went. */
  readonly explains?: boolean;
}

export type Conversion =
  | ConvertedPage
  | { readonly kind: "redirect"; readonly target: string }
  | { readonly kind: "left_out"; readonly reason: string; readonly isLoss: boolean; readonly links?: readonly Link[] };

export interface ConvertedPage {
  readonly kind: "page";
  readonly page: Page;
  /** The pictures and videos that it shows. The source fills in what only their files can tell. */
  readonly media: readonly AssetUse[];
  /** One sentence for each thing that the document has and its copy lacks. */
  readonly losses: readonly string[];
  readonly warnings: readonly Problem[];
  /** Its visible links to files, which may become pages too. */
  readonly links?: readonly Link[];
  /** Its forms that post. */
  readonly forms?: readonly PageForm[];
  /** The text of each JSON-LD script. */
  readonly jsonLd: readonly string[];
  /** What the site's template says on this page, as Markdown. */
  readonly siteWideText?: string;
  /** Absent if all of the document's text is in its copy or among its losses. */
  readonly words?: WordCounts;
  readonly passages?: readonly Passage[];
}
