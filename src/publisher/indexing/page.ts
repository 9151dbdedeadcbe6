import type { Document } from "domhandler";
import { decodeBuffer } from "encoding-sniffer";
import { basePathOf, linkTo } from "../../format/paths.ts";
import { type Heading, headingsOf, slugOf } from "../../format/sections.ts";
import type { IndexOptions } from "../config/load.ts";
import type { Resolve } from "../html/inline.ts";
import { treeToMarkdown } from "../html/to-markdown.ts";
import { parseHtml } from "../html/tree.ts";
import type { ProjectFiles } from "../input/files.ts";
import { plainTextOf } from "../markdown/plain-text.ts";
import type { SiteInfo } from "../site.ts";
import { type Content, contentOf } from "./content.ts";
import { type Head, headOf } from "./head.ts";
import { ownTitle } from "./identity.ts";
import type { Repeats } from "./repeats.ts";

const MAX_PAGE_BYTES = 16 * 1024 * 1024;
const MAX_HEAD_BYTES = 32 * 1024;
/** Stands for the site's own origin while it is unknown. */
const OWN_ORIGIN = "https://site.invalid";

export interface ParsedPage {
  readonly url: string;
  readonly document: Document;
  readonly head: Head;
  /** Whether some of its bytes are not text in the charset that it declares, or in UTF-8 if it declares none. */
  readonly isGarbled: boolean;
}

export function urlOfFile(file: string): string {
  return `/${file.replace(/(?<=^|\/)index\.html?$/i, "")}`;
}

/** Browsers honour a charset in the first kilobyte, and anywhere in the head. */
function headLength(bytes: Buffer): number {
  const end = bytes.subarray(0, MAX_HEAD_BYTES).indexOf("</head>");
  return end === -1 ? MAX_HEAD_BYTES : Math.max(1024, end);
}

export function readPage(files: ProjectFiles, file: string): ParsedPage {
  const bytes = files.bytes(file, MAX_PAGE_BYTES);
  const html = decodeBuffer(bytes, { defaultEncoding: "utf-8", maxBytes: headLength(bytes) });
  const document = parseHtml(html.includes("\r") ? html.replace(/\r\n?/g, "\n") : html, file);
  return {
    url: urlOfFile(file),
    document,
    head: headOf(document),
    isGarbled: html.includes("\ufffd") && !bytes.includes("\ufffd"),
  };
}

/** Addresses on the site become paths from the host's root, with letters of any script left readable. */
function resolverFor({ url, head }: ParsedPage, site: SiteInfo): Resolve {
  const own = new URL(linkTo(basePathOf(site.url) + url), site.url ?? OWN_ORIGIN);
  const base = head.base && URL.canParse(head.base, own.href) ? new URL(head.base, own) : own;
  const resolved = new Map<string, string>();
  const resolve = (address: string): string => {
    const target = URL.parse(address, base.href);
    if (target?.origin !== own.origin) return target && /^https?:/.test(target.protocol) ? target.href : address;
    const readable = (run: string): string => new TextDecoder().decode(Buffer.from(run.replaceAll("%", ""), "hex"));
    return (target.pathname + target.search + target.hash).replace(/(?:%[89a-f][\da-f])+/gi, (run) =>
      /[\ufffd\s]/.test(readable(run)) ? run : readable(run),
    );
  };
  return (address) => resolved.get(address) ?? resolved.set(address, resolve(address)).get(address) ?? address;
}

export interface ConvertedPage extends Content {
  readonly title: string;
  readonly markdown: string;
  readonly resolve: Resolve;
}

/** The first heading where that names the page, or else its `<title>`. */
function titleOf(markdown: string, { head, url }: ParsedPage, site: SiteInfo): string {
  const wordsOf = (heading: Heading | undefined): string => (heading ? plainTextOf(`# ${heading.text}`).text : "");
  const own = ownTitle(head, site);
  if (own && !markdown.startsWith("# ") && !markdown.includes("\n# ")) return own;
  const headings = headingsOf(markdown);
  const tops = headings.filter(({ level }) => level === 1);
  const top = wordsOf(tops[0]);
  // Where every chapter has a top heading, the first is only a chapter's.
  const [inHeading, inTitle] = [slugOf(top), slugOf(own)];
  const isChapter =
    tops.length > 1 && own !== site.title && !inHeading.includes(inTitle) && !inTitle.includes(inHeading);
  return (top !== site.title && !isChapter && top) || own || top || wordsOf(headings[0]) || url;
}

export function convertPage(page: ParsedPage, site: SiteInfo, options: IndexOptions, repeats: Repeats): ConvertedPage {
  const content = contentOf(page.document, options, repeats);
  const resolve = resolverFor(page, site);
  const markdown = treeToMarkdown(content.main, resolve);
  return { ...content, title: titleOf(markdown, page, site), markdown, resolve };
}
