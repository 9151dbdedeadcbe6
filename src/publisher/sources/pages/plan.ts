import type { Field } from "../../../core/fields/types.ts";
import { copyPath, LLMS_FULL_PATH, LLMS_PATH, MEDIA_PATH } from "../../../format/paths.ts";
import type { SourceDocument } from "../../input/front-matter.ts";
import type { LinkStyle } from "../../markup/site-map.ts";
import type { Findings } from "../../site/findings.ts";
import type { SiteInfo } from "../../site/site.ts";
import type { Template } from "../../template/parse.ts";
import type { Templates } from "../../template/templates.ts";
import type { ThemeDefaults } from "../../theme/theme.ts";
import type { DataFiles } from "../common/data.ts";

// A project and a folder of Markdown are loaded in two steps. Each source reads its files into a plan, and the code in
// this folder renders the plan.

/** A site's source files, read and checked, with the URL of every page decided. */
export interface SitePlan {
  readonly info: SiteInfo;
  readonly conventions: Conventions;
  readonly pages: readonly PagePlan[];
  readonly collections: readonly ParsedCollection[];
  /** The names of the collections that have a dynamic route, and so a page for each entry. */
  readonly routedCollections: ReadonlySet<string>;
  readonly data: DataFiles;
  /** If absent, every page gets the built-in layout, whatever its front matter says. */
  readonly layouts?: Templates;
  readonly components: Templates;
  /** The paths on the site of the files in public/. */
  readonly publicPaths: readonly string[];
  /** The files other than pages that a wiki link may name. */
  readonly attachments: readonly string[];
}

/** What a source's authors expect where they have said nothing. */
export interface Conventions {
  readonly linkStyle: LinkStyle;
  readonly theme: ThemeDefaults;
  /** Whether each folder gets a page, and the built-in layout has search, breadcrumbs and a page's contents. */
  readonly hasNavigation: boolean;
  /** Finds a title for a page whose front matter has none. Failing that, the site's title is used. */
  defaultTitle(markdown: string, url: string): string | undefined;
}

/** A page to render: a Markdown file, a template, or a template with one entry of a collection. */
export interface PagePlan {
  readonly url: string;
  /** The Markdown file or the route's template. */
  readonly source: SourceDocument;
  readonly template?: Template;
  readonly entry?: Entry;
  readonly collection?: ParsedCollection;
}

export interface ParsedCollection {
  readonly name: string;
  readonly fields: readonly Field[];
  /** In order, and without drafts. */
  readonly entries: readonly Entry[];
}

export interface Entry {
  readonly document: SourceDocument;
  readonly slug: string;
}

/** Returns the file that a page's text comes from. */
export function fileOf({ entry, source }: PagePlan): string {
  return (entry?.document ?? source).file;
}

/** Keeps the first page for each address, and leaves out the others as broken. */
export function withoutDuplicateUrls(plans: readonly PagePlan[], findings: Findings): PagePlan[] {
  const reserved = [LLMS_PATH, LLMS_FULL_PATH, MEDIA_PATH, "/index.html"];
  // Pages are compared by the paths of their copies, because / and /index/ would share one.
  const owners = new Map(reserved.map((path) => [copyPath(path), `the site's own ${path}`]));
  const kept: PagePlan[] = [];
  for (const plan of plans) {
    const file = fileOf(plan);
    const owner = owners.get(copyPath(plan.url));
    if (owner) {
      const message = `${owner} and ${file} would both be published at ${plan.url}.`;
      findings.leaveOut({ code: "duplicate_url", file, message, hint: "Rename or move one of them." });
    } else {
      owners.set(copyPath(plan.url), file);
      kept.push(plan);
    }
  }
  return kept;
}
