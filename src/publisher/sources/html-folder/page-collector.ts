import { basePathOf } from "../../../format/paths.ts";
import type { Conversion, ConvertedPage, Passage } from "../../convert/common/converter.ts";
import { countWords, noWords } from "../../convert/html/account.ts";
import type { Destination } from "../../html/placement.ts";
import type { Findings } from "../../site/findings.ts";
import type { SiteInfo } from "../../site/site.ts";
import { SiteWideText } from "../common/site-wide-text.ts";

export interface FileNote {
  readonly file: string;
  readonly reason: string;
}

export interface CollectedPage extends Pick<ConvertedPage, "page" | "media" | "jsonLd" | "forms"> {
  readonly file: string;
}

/** Gathers the conversions of a site's documents, and accounts for each document that does not become a page. */
export class PageCollector {
  readonly leftOut: FileNote[] = [];
  readonly losses: FileNote[] = [];
  readonly redirects = new Map<string, string>();
  readonly siteWideText = new SiteWideText();
  readonly words = noWords();
  /** Where each passage went, for the one page that was asked about. */
  explanation: readonly Passage[] | undefined;
  readonly #pagesByUrl = new Map<string, CollectedPage>();
  readonly #findings: Findings;

  constructor(findings: Findings) {
    this.#findings = findings;
  }

  /** The pages in the order in which they were added. */
  get pages(): CollectedPage[] {
    return [...this.#pagesByUrl.values()];
  }

  /** Notes a file that is rightly no page, such as a 404 page. */
  skip(file: string, reason: string): void {
    this.leftOut.push({ file, reason });
  }

  /** Notes a file that should have become a page. */
  lose(file: string, reason: string): void {
    this.leftOut.push({ file, reason });
    this.losses.push({ file, reason });
  }

  add(file: string, url: string, conversion: Conversion, site: SiteInfo): void {
    if (conversion.kind === "page") this.#addPage(file, conversion);
    else if (conversion.kind === "redirect") this.#addRedirect(file, url, conversion.target, basePathOf(site.url));
    else if (conversion.isLoss) this.lose(file, conversion.reason);
    else this.skip(file, conversion.reason);
  }

  #addRedirect(file: string, url: string, target: string, basePath: string): void {
    this.redirects.set(url, target.startsWith(`${basePath}/`) ? target.slice(basePath.length) : target);
    this.skip(file, `It only redirects to ${target}.`);
  }

  #addPage(
    file: string,
    { page, media, jsonLd, forms, losses, warnings, siteWideText, words, passages }: ConvertedPage,
  ): void {
    const existing = this.#pagesByUrl.get(page.url);
    if (existing) {
      this.lose(file, `${existing.file} has the same address.`);
      return;
    }
    this.#pagesByUrl.set(page.url, { file, page, media, jsonLd, forms });
    for (const reason of losses) this.losses.push({ file, reason });
    for (const warning of warnings) this.#findings.warn(warning);
    if (siteWideText) this.siteWideText.add(siteWideText);
    const counts = words ?? countWords([{ destination: "copy", reason: "", text: page.markdown }]);
    for (const destination of Object.keys(counts) as Destination[]) this.words[destination] += counts[destination];
    this.explanation = passages ?? this.explanation;
  }
}
