import { Parser } from "htmlparser2";
import { mention } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import { withoutFrontMatter } from "../../format/copy.ts";
import * as paths from "../../format/paths.ts";
import type { ContentIndex, SearchRecord } from "../../format/shapes.ts";
import { plainTextOf } from "../../publisher/markdown/plain-text.ts";
import { type Deployment, isAbsent, type Reading } from "./deployment.ts";
import { checkPresent } from "./listed-files.ts";

const LLMS_ENTRY = /^- \[(?:\\.|[^\\\]\n])*\]\(([^\s()]+)\)/gm;
/** A copy has a few words that its page lacks, such as the label of a note. */
const ADDED_WORDS_ALLOWED = 2;
/** The search script and the fonts, as a build writes them into a head. */
const OUR_ASSET =
  /(?:<script type="module" src="(?=[^"]*\/_mira\/)|@font-face\{font-family:"[^"]*";src:url\(")(\/[^"]*)"/g;
const MAX_ASSETS = 50;
const MAX_WORDS_COMPARED = 5000;

/** Words that agents are told and that stand nowhere in the page, its markup or its entry's fields. */
function wordsGone({ text }: SearchRecord, html: string, fields: string): string[] {
  const parts = ["", fields];
  const ontext = (piece: string): void => {
    parts[0] += piece;
  };
  new Parser({ ontext, onattribute: (_name, value) => parts.push(value) }).end(html);
  const page = parts.join(" ").normalize().toLowerCase();
  const words = new Set(text.toLowerCase().match(/\p{L}{3,}|\d+(?:[.,:]\d+)+|\d{2,}/gu));
  const gone = [...words].slice(0, MAX_WORDS_COMPARED).filter((word) => !page.includes(word));
  return gone.length > ADDED_WORDS_ALLOWED || gone.some((word) => /\d/.test(word)) ? gone : [];
}

/** Gives the page's HTML, if it has any. */
async function compareWithHtml(site: Deployment, record: SearchRecord, fields: string): Promise<string | undefined> {
  const { url } = record;
  let answer = await site.get(url);
  if (answer?.status !== 200 && url.endsWith("/")) answer = await site.get(`${url}index.html`);
  if (answer?.status === 404 || answer?.status === 410) site.faults.add("stale_page", url, "the page is gone");
  const html = answer?.status === 200 && !answer.cut ? answer.body.toString() : undefined;
  // A page in another encoding would seem to have lost its words.
  const gone = html === undefined || html.includes("\ufffd") ? [] : wordsGone(record, html, fields);
  if (gone.length > 0) site.faults.add("stale_page", url, `the page lacks ${gone.slice(0, 3).map(mention).join(", ")}`);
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
 * Each sampled page has a copy, and its copy, its HTML and the lists of pages all say the same.
 * `fieldsOf` gives what a page's copy may add to its HTML, or nothing if that is not known.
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
  const unread = new Map<string, Reading>();
  const [assets, base] = [new Set<string>(), paths.basePathOf(content?.site.url)];
  await site.each(sample, async (record) => {
    const path = paths.copyPath(record.url);
    const copy = await site.read(path);
    const fields = fieldsOf(record.url);
    const html = fields === undefined ? undefined : await compareWithHtml(site, record, fields);
    for (const [, href = ""] of html?.matchAll(OUR_ASSET) ?? []) assets.add(paths.decodePath(href).slice(base.length));
    if (copy.text === undefined) return isAbsent(copy) ? unread.set(path, copy) : site.note(path, copy);
    // Only the version that wrote search.json is sure to find the same words in a copy.
    const isComparable = content?.generator === `foyer ${VERSION}` && !record.shortened;
    if (isComparable && plainTextOf(withoutFrontMatter(copy.text)).text !== record.text)
      site.faults.add("stale_file", path, `it and ${paths.SEARCH_PATH} differ`);
    else if (isOurs && full.text?.includes(copy.text) === false)
      site.faults.add("stale_file", paths.LLMS_FULL_PATH, `it and ${mention(path)} differ`);
  });

  await checkPresent(site, [...assets].filter(paths.isSitePath).slice(0, MAX_ASSETS));

  if (isAbsent(llms) && unread.size === sample.length) {
    return site.faults.warn({
      code: "no_copies",
      message: `The site has no ${paths.LLMS_PATH} and no Markdown copies, so agents can search it but read no page.`,
      hint: "Unless agents.twins is false on purpose, check that the host serves .md and .txt files.",
    });
  }
  for (const [path, reading] of unread) site.note(path, reading);
  site.note(paths.LLMS_PATH, llms);
  if (!isOurs || !content || llms.text === undefined) return;
  // No reader of this site needs it whole.
  if (full.fault !== "file_too_large") site.note(paths.LLMS_FULL_PATH, full);
  compareWithLlms(site, llms.text, records, content);
}
