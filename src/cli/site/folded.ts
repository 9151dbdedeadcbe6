import { count } from "../../core/text.ts";
import type { FoldedPage } from "../../publisher/emit/common/search-documents.ts";
import { printMessage } from "../base/terminal.ts";

const REASONS: Readonly<Record<FoldedPage["reason"], string>> = {
  equal: "equal text",
  canonical: "a canonical link",
};

/** Says which pages a search shows another page for, with one example of each reason. */
export function printFolded(folded: readonly FoldedPage[]): void {
  for (const [reason, words] of Object.entries(REASONS)) {
    const pages = folded.filter((page) => page.reason === reason);
    const [example] = pages;
    if (!example) continue;
    printMessage(
      `Search folded ${count(pages.length, "page")} by ${words}, such as ${example.url} into ${example.into}.`,
    );
  }
}
