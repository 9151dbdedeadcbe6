import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { compareText } from "../core/json.ts";
import { Failure } from "../core/problem.ts";
import { byteLength } from "../core/text.ts";
import { copyPath } from "../format/paths.ts";
import { siteForms } from "../publisher/forms/suggest.ts";
import { ProjectFiles } from "../publisher/input/files.ts";
import { writeFailure } from "../publisher/output/write.ts";
import { addAgentFiles, type IndexReport } from "../publisher/pipeline/index-folder.ts";
import { publish } from "../publisher/pipeline/publish.ts";
import { loadSiteConfig } from "../publisher/pipeline/site-config.ts";
import { Findings } from "../publisher/site/findings.ts";
import type { LoadContext, Source } from "../publisher/sources/common/source.ts";
import { collectionsOf } from "../publisher/sources/html-folder/json-ld.ts";
import { PageCollector } from "../publisher/sources/html-folder/page-collector.ts";
import { type IndexedSite, pagesWithSiteWideText } from "../publisher/sources/html-folder/source.ts";
import type { Crawl } from "./crawl.ts";

const MAX_FILE_NAME_BYTES = 255;

const crawlSource: Source<Crawl, IndexedSite> = { command: "foyer index <url>", configKeys: [], load };

function collect(crawl: Crawl, findings: Findings): PageCollector {
  const { area, info, pages, pass, maxPages } = crawl;
  const collector = new PageCollector(findings);
  const copies = new Set<string>();
  for (const { address, outcome } of [...pages.records.values()].sort((a, b) => compareText(a.address, b.address))) {
    const url = area.pageUrlOf(new URL(address));
    if (outcome.kind === "redirect") {
      collector.add(
        url,
        url,
        { kind: "redirect", target: area.pageUrlOf(new URL(outcome.target)) },
        { ...info, url: null },
      );
    } else if (outcome.kind === "no_page") {
      // Without its address, the reason is the same for many pages, and they share a line of the report.
      const reason = outcome.problem.message.replace(/^"[^ ]*"/, "It");
      collector.add(url, url, { kind: "left_out", reason, isLoss: outcome.isLoss }, info);
    } else if (
      copies.has(copyPath(url)) ||
      copyPath(url)
        .split("/")
        .some((name) => byteLength(name) > MAX_FILE_NAME_BYTES)
    ) {
      collector.lose(url, "Its address gives no file name of its own for a copy.");
    } else {
      copies.add(copyPath(url));
      const page = { ...outcome.page, lang: outcome.page.lang === info.lang ? undefined : outcome.page.lang };
      collector.add(url, url, { ...outcome, page, media: [], warnings: [] }, info);
    }
  }
  const limit = pass?.stoppedBy === "pages" ? `--max-pages (${maxPages})` : "its limit on size";
  if (pass?.stoppedBy)
    collector.losses.push({
      file: "/",
      reason: `The crawl stopped at ${limit}, with at least ${pass.waiting} pages left.`,
    });
  if (pass?.trapsAvoided)
    collector.skip("/", `${pass.trapsAvoided} links seemed to lead to calendars or repeats, and were not followed.`);
  return collector;
}

async function load(crawl: Crawl, { config, findings }: LoadContext): Promise<IndexedSite> {
  await crawl.complete();
  const collector = collect(crawl, findings);
  // This throws the reason why the first page cannot be read.
  if (collector.pages.length === 0) await crawl.read(crawl.start);
  const sorted = collector.pages.toSorted((a, b) => compareText(a.page.url, b.page.url));
  const site = {
    info: crawl.info,
    agents: config.agents,
    pages: pagesWithSiteWideText(sorted, collector.siteWideText.toMarkdown()),
    collections: config.agents.content ? collectionsOf(sorted, findings) : [],
    data: new Map(),
    media: [],
    actions: [],
    redirects: collector.redirects,
  };
  const { leftOut, losses, words } = collector;
  const pages = sorted.map(({ page, file }) => ({ url: page.url, source: file }));
  return {
    site,
    visitors: { redirects: [], needsNoJekyll: false },
    pages,
    leftOut,
    losses,
    forms: siteForms(sorted, []),
    words,
  };
}

/** Finishes a crawl, and writes its agent files into a folder. */
export async function saveCrawl(crawl: Crawl, out: string): Promise<IndexReport> {
  try {
    mkdirSync(out, { recursive: true });
  } catch (error) {
    throw writeFailure(error, resolve(out));
  }
  const files = new ProjectFiles(resolve(out));
  const findings = new Findings();
  const config = loadSiteConfig(files, findings);
  if (findings.errors.length > 0) throw new Failure(findings.errors);
  return addAgentFiles(files.root, findings, (_written, output) =>
    publish(crawlSource, crawl, { config, findings, output }),
  );
}
