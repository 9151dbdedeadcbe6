import { Parser } from "htmlparser2";
import { mention } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import { withoutFrontMatter } from "../../format/copy.ts";
import * as paths from "../../format/paths.ts";
import type { ContentIndex, SearchRecord } from "../../format/shapes.ts";
import { linkedConverterFor } from "../../publisher/convert/formats.ts";
import { MAY_HAVE_VIEWER } from "../../publisher/convert/openapi/viewers.ts";
import { plainTextOf } from "../../publisher/markdown/plain-text.ts";
import { type Deployment, isAbsent, type ReadResult } from "./deployment.ts";
import { checkPresent } from "./listed-files.ts";

const LLMS_ENTRY = /^- \[(?:\\.|[^\\\]\n])*\]\(([^\s()]+)\)/gm;
/** A copy has a few words that its page lacks, such as the label of a note. */
const ADDED_WORDS_ALLOWED = 2;
/** The search script and the fonts, as a build writes them into a head. */
const OUR_ASSET =
  /(?:<script type="module" src="(?=[^"]*\/_mira\/)|@font-face\{font-family:"[^"]*";src:url\(")(\/[^"]*)"/g;
const MAX_ASSETS = 50;
const MAX_WORDS_COMPARED = 5000;

/**
 * Returns the words of a page's search text that are nowhere in its HTML or its entry's fields, if there are enough to
 * matter.
 */
function missingWords({ text }: SearchRecord, html: string, fields: string): string[] {
  let visibleText = "";
  const attributeValues: string[] = [];
  const parser = new Parser({
    ontext: (piece) => {
      visibleText += piece;
    },
    onattribute: (_name, value) => attributeValues.push(value),
  });
  parser.end(html);
  const page = [visibleText, fields, ...attributeValues].join(" ").normalize().toLowerCase();
  const words = new Set(text.toLowerCase().match(/\p{L}{3,}|\d+(?:[.,:]\d+)+|\d{2,}/gu));
  const missing = [...words].slice(0, MAX_WORDS_COMPARED).filter((word) => !page.includes(word));
  return missing.length > ADDED_WORDS_ALLOWED || missing.some((word) => /\d/.test(word)) ? missing : [];
}

/** A page in another encoding, a PDF, an OpenAPI document and an API viewer would all seem to have lost their words. */
function showsItsWords(url: string, body: string): boolean {
  if (linkedConverterFor(url) || /^\s*(?:\{|openapi:|swagger:)/.test(body)) return false;
  return !body.includes("\ufffd") && !MAY_HAVE_VIEWER.test(body);
}

/** Reports a page whose HTML no longer says what agents are told. Returns the HTML, if it could be fetched. */
async function compareWithHtml(site: Deployment, record: SearchRecord, fields: string): Promise<string | undefined> {
  const { url } = record;
  let answer = await site.get(url);
  if (answer?.status !== 200 && url.endsWith("/")) answer = await site.get(`${url}index.html`);
  if (answer?.status === 404 || answer?.status === 410) site.faults.add("stale_page", url, "the page is gone");
  const html = answer?.status === 200 && !answer.cut ? answer.body.toString() : undefined;
  const missing = html !== undefined && showsItsWords(url, html) ? missingWords(record, html, fields) : [];
  if (missing.length > 0)
    site.faults.add("stale_page", url, `the page lacks ${missing.slice(0, 3).map(mention).join(", ")}`);
  return html;
}

function compareWithLlms(
  site: Deployment,
  llms: string,
  records: readonly SearchRecord[],
  content: ContentIndex,
): void {
  const base = paths.basePathOf(content.site.url);
  const linked = new Set(
    [...llms.matchAll(LLMS_ENTRY)].map(([, href = ""]) =>
      paths.decodePath(URL.parse(href, "https://host")?.pathname ?? "").slice(base.length),
    ),
  );
  const copies = new Set(records.map(({ url }) => paths.copyPath(url)));
  const lacking = [...copies].find((path) => !linked.has(path));
  const extra = [...linked].find((path) => path.endsWith(".md") && !copies.has(path));
  const path = lacking ?? extra;
  if (path) site.faults.add("stale_file", paths.LLMS_PATH, `it and ${paths.SEARCH_PATH} differ on ${mention(path)}`);
}

/**
 * Checks that each sampled page has a copy, and that the copy, the HTML and the lists of pages agree. `fieldsOf`
 * returns the entry's fields that a copy may add to its HTML, or undefined if they are not known.
 */
export async function checkPages(
  site: Deployment,
  content: ContentIndex | undefined,
  records: readonly SearchRecord[],
  sample: readonly SearchRecord[],
  fieldsOf: (url: string) => string | undefined,
): Promise<void> {
  const [llms, full] = await Promise.all([site.read(paths.LLMS_PATH), site.read(paths.LLMS_FULL_PATH)]);
  // An owner may keep an llms.txt of their own, which need not match.
  const isOurs = String(content?.generator).startsWith("foyer ") && llms.text?.includes(paths.SEARCH_PATH) === true;
  const listsFull = llms.text?.includes(paths.LLMS_FULL_PATH) === true;
  const isFullSplit = llms.text?.includes("/llms-full-2.txt") === true;
  const missingCopies = new Map<string, ReadResult>();
  const assets = new Set<string>();
  const base = paths.basePathOf(content?.site.url);
  await site.forEach(sample, async (record) => {
    const path = paths.copyPath(record.url);
    const copy = await site.read(path);
    const fields = fieldsOf(record.url);
    const html = fields === undefined ? undefined : await compareWithHtml(site, record, fields);
    for (const [, href = ""] of html?.matchAll(OUR_ASSET) ?? []) assets.add(paths.decodePath(href).slice(base.length));
    if (copy.text === undefined) return isAbsent(copy) ? missingCopies.set(path, copy) : site.reportFault(path, copy);
    // Only the version that wrote search.json is sure to find the same words in a copy.
    const isComparable = content?.generator === `foyer ${VERSION}` && !record.shortened;
    if (isComparable && plainTextOf(withoutFrontMatter(copy.text)).text !== record.text)
      site.faults.add("stale_file", path, `it and ${paths.SEARCH_PATH} differ`);
    else if (isOurs && !isFullSplit && full.text?.includes(copy.text) === false)
      site.faults.add("stale_file", paths.LLMS_FULL_PATH, `it and ${mention(path)} differ`);
  });

  await checkPresent(site, [...assets].filter(paths.isSitePath).slice(0, MAX_ASSETS));

  if (isAbsent(llms) && missingCopies.size === sample.length) {
    return site.faults.warn({
      code: "no_copies",
      message: `The site has no ${paths.LLMS_PATH} and no Markdown copies, so agents can search it but read no page.`,
      hint: "Unless agents.twins is false on purpose, check that the host serves .md and .txt files.",
    });
  }
  for (const [path, result] of missingCopies) site.reportFault(path, result);
  site.reportFault(paths.LLMS_PATH, llms);
  if (!isOurs || !content || llms.text === undefined) return;
  // An llms-full.txt that is too large is no fault, since readers of this site use its index.
  if (listsFull && full.fault !== "file_too_large") site.reportFault(paths.LLMS_FULL_PATH, full);
  compareWithLlms(site, llms.text, records, content);
}
