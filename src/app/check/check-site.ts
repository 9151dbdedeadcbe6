import { checkHeaders, type SiteHeaders } from "../../core/headers.ts";
import { CONTENT_PATH, SEARCH_PATH } from "../../format/paths.ts";
import { contentFile, searchFile } from "../../format/shapes.ts";
import { type AddressPolicy, PUBLIC_ADDRESSES } from "../../net/guard.ts";
import { Deployment, isAbsent, sampleOf } from "./deployment.ts";
import { checkActions } from "./endpoints.ts";
import type { CheckProblem } from "./faults.ts";
import { checkHosting } from "./hosting.ts";
import { checkContent, checkMedia } from "./listed-files.ts";
import { checkPages } from "./pages.ts";
import { checkAddress, explainNoSite } from "./root.ts";
import { checkIndex } from "./search-index.ts";

export interface CheckOptions {
  /** The most pages to fetch, and the most files of each other kind. Default: 200. */
  readonly sample?: number;
  /** For a private site. They go to its origin only. */
  readonly headers?: SiteHeaders;
  /** The addresses that endpoints may have. Default: public ones, as for a reader. */
  readonly addressPolicy?: AddressPolicy;
}

interface Counts {
  readonly pages: number;
  readonly pagesChecked: number;
  readonly actions: number;
}

export interface CheckReport extends Counts {
  readonly url: string;
  /** Problems that stop an agent, or are sure to mislead it. */
  readonly errors: readonly CheckProblem[];
  readonly warnings: readonly CheckProblem[];
}

async function inspect(site: Deployment, options: CheckOptions): Promise<Counts> {
  const { sample: limit = 200, addressPolicy = PUBLIC_ADDRESSES } = options;
  const [listing, search] = await Promise.all([site.read(CONTENT_PATH), site.read(SEARCH_PATH)]);
  if (listing.fault && search.fault) {
    await explainNoSite(site, search);
    return { pages: 0, pagesChecked: 0, actions: 0 };
  }
  const records = await site.requireJson(SEARCH_PATH, searchFile);
  // Early versions of Mira publish no content.json. Foyer's builds have one, and mark their sections.
  const isEarlyMira = isAbsent(listing) && !records?.some(({ sections }) => sections);
  const content = isEarlyMira ? undefined : await site.requireJson(CONTENT_PATH, contentFile);
  const sample = sampleOf(records ?? [], limit);
  if (content) checkAddress(site, content);
  await checkHosting(site);
  const actions = await checkActions(site, content, addressPolicy);
  const fieldsOf = content ? await checkContent(site, content, limit) : () => undefined;
  if (content?.search_index) await checkIndex(site, records, limit);
  if (content?.mcp) await (await import("./own-mcp.ts")).checkOwnMcp(site, options.headers ?? {}, records?.[0]?.title);
  if (content?.media) await checkMedia(site, limit);
  if (records) await checkPages(site, content, records, sample, fieldsOf);
  return { pages: records?.length ?? 0, pagesChecked: sample.length, actions };
}

/**
 * Finds what is wrong with a deployed site, for agents. It sends no action.
 *
 * @example
 * ```js
 * const { errors } = await checkSite("https://example.com/docs/");
 * for (const { message, hint } of errors) console.error(message, hint);
 * ```
 */
export async function checkSite(url: string, options: CheckOptions = {}): Promise<CheckReport> {
  const { headers = {} } = options;
  checkHeaders(headers);
  const site = new Deployment(url, headers);
  try {
    const counts = await inspect(site, options);
    return {
      url: `${site.location}/`,
      ...counts,
      errors: site.faults.list("error"),
      warnings: site.faults.list("warning"),
    };
  } finally {
    await site.close();
  }
}
