import type { IndexReport } from "../publisher/pipeline/index-folder.ts";
import { type DeployedOptions, openCrawl, siteFetcher } from "./sources/deployed-source.ts";

export interface IndexSiteOptions extends DeployedOptions {
  /** The site's address. The crawl keeps to its origin and path. */
  readonly url: string;
  /** The folder for the agent files. It is made if it does not exist. */
  readonly out: string;
  onProgress?(done: number, total: number): void;
}

/**
 * Crawls a deployed site, and saves agent files for it. A crawl that was interrupted goes on where it stopped.
 *
 * @example
 * const { pages, losses } = await indexSite({ url: "https://docs.example.com/", out: "example-docs" });
 */
export async function indexSite({ url, out, ...options }: IndexSiteOptions): Promise<IndexReport> {
  const fetcher = siteFetcher(url, options.headers);
  const crawl = await openCrawl(url, fetcher, options);
  try {
    const { saveCrawl } = await import("../crawl/save.ts");
    return await saveCrawl(crawl, out);
  } finally {
    crawl.close();
    await fetcher.close();
  }
}
