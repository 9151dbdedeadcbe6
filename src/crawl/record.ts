import type { Problem } from "../core/problem.ts";
import type { ConvertedPage } from "../publisher/convert/common/converter.ts";

/** A page as a crawl keeps it. */
export type CrawledPage = Pick<ConvertedPage, "page" | "losses" | "jsonLd" | "forms" | "siteWideText" | "words">;

/** What came of asking for one address. */
export type Outcome =
  | ({ readonly kind: "page" } & CrawledPage)
  /** `target` is the whole address of another page of the site. */
  | { readonly kind: "redirect"; readonly target: string }
  /** It is a loss if a visitor would see text there. */
  | { readonly kind: "no_page"; readonly problem: Problem; readonly isLoss: boolean };

/** All that a crawl knows of one address. It is plain data, which the cache stores as it is. */
export interface CrawlRecord {
  readonly address: string;
  /** When the host was last asked, in milliseconds since 1970. */
  readonly checkedAt: number;
  /** When the host last sent a body that was converted. */
  readonly convertedAt: number;
  readonly etag?: string;
  readonly lastModified?: string;
  /** A hash of the body, which tells that a page is unchanged if its host gives no validators. */
  readonly hash?: string;
  /** The whole addresses that it links to within the site. */
  readonly links: readonly string[];
  readonly outcome: Outcome;
}

/** A visitor gets no text from these either, or the site asks that it is not read. */
const NOT_LOSSES: readonly string[] = ["unknown_page", "robots_disallow", "redirect_elsewhere"];

export function noPage({ problems }: { readonly problems: readonly Problem[] }, isLoss?: boolean): Outcome {
  const [problem = { code: "no_text", message: "It cannot be read.", hint: "" }] = problems;
  return { kind: "no_page", problem, isLoss: isLoss ?? !NOT_LOSSES.includes(problem.code) };
}
