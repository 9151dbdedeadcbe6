import { count } from "../../core/text.ts";
import type { FoldedPage, SearchReport } from "../../publisher/emit/common/search-documents.ts";
import { printMessage } from "../base/terminal.ts";

const REASONS: Readonly<Record<FoldedPage["reason"], string>> = {
  equal: "equal text",
  canonical: "a canonical link",
};

const EDITIONS = {
  language: { noun: "other languages", advice: "" },
  version: { noun: "other versions", advice: ' If they are not versions, set foyer.search.version to "all".' },
};
const EDITIONS_NAMED = 5;

/** Says which pages a search shows another page for, with one example of each reason. */
function printFolded(folded: readonly FoldedPage[]): void {
  for (const [reason, words] of Object.entries(REASONS)) {
    const pages = folded.filter((page) => page.reason === reason);
    const [example] = pages;
    if (!example) continue;
    printMessage(
      `Search folded ${count(pages.length, "page")} by ${words}, such as ${example.url} into ${example.into}.`,
    );
  }
}

function printSetAside(setAside: SearchReport["setAside"]): void {
  for (const [kind, { noun, advice }] of Object.entries(EDITIONS)) {
    const editions = setAside.filter((edition) => edition.kind === kind);
    if (editions.length === 0) continue;
    const pages = editions.reduce((sum, edition) => sum + edition.pages, 0);
    const names = editions.slice(0, EDITIONS_NAMED).map(({ name }) => name);
    if (editions.length > names.length) names.push(`and ${editions.length - names.length} more`);
    printMessage(`Search sets aside ${count(pages, "page")} in ${noun}: ${names.join(", ")}.${advice}`);
  }
}

/** Says what a search leaves out unless it is asked. */
export function printSearchReport({ folded, setAside }: SearchReport): void {
  printFolded(folded);
  printSetAside(setAside);
}
