import type { BuildCache } from "../../base/cache.ts";
import type { Config, Redirect } from "../../config/load.ts";
import type { Findings } from "../../site/findings.ts";
import type { Output } from "../../site/output-file.ts";
import type { Page, Site } from "../../site/site.ts";
import type { ThreadPool } from "../../threads/pool.ts";

/** Makes one kind of published file from a loaded site. */
export interface Emitter {
  /** Who reads its files: Foyer's own reader, only other agents and readers, or browsers, crawlers and hosts. */
  readonly audience: "foyer" | "other_agents" | "visitors";
  emit(context: EmitContext, output: Output): void | Promise<void>;
}

export interface EmitContext {
  readonly site: Site;
  /** Only emitters for visitors may read this, since it covers pages that agents must not know of. */
  readonly visitors: VisitorSite;
  readonly config: Config;
  readonly findings: Findings;
  readonly cache: BuildCache;
  readonly threads: ThreadPool;
}

/** The files that a site needs for its visitors, beside its pages. A source leaves out what the site has already. */
export interface VisitorSite {
  /** The redirects that need a page. */
  readonly redirects: readonly Redirect[];
  /** Present if a robots.txt is to be written. */
  readonly robots?: { readonly hasSitemap: boolean };
  /** Present if a sitemap and feeds are to be written. */
  readonly sitemap?: readonly SitemapEntry[];
  /** The absolute path of the file to copy, by its path on the site. */
  readonly assets?: ReadonlyMap<string, string>;
  readonly hasSearchBox?: boolean;
  readonly needsNoJekyll: boolean;
}

export interface SitemapEntry extends Pick<Page, "url" | "title" | "description" | "date" | "collection"> {
  readonly updated?: string;
  readonly canonical?: string;
  /** The path of the feed that lists the page. */
  readonly feed?: string;
}

/** Wraps work that several emitters need, so that it is done once in a build. */
export function oncePerBuild<T>(compute: (context: EmitContext) => T): (context: EmitContext) => T {
  const results = new WeakMap<EmitContext, T>();
  return (context) => {
    if (!results.has(context)) results.set(context, compute(context));
    return results.get(context) as T;
  };
}
