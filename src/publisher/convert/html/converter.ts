import type { Document } from "domhandler";
import { decodeBuffer } from "encoding-sniffer";
import type { Problem } from "../../../core/problem.ts";
import { basePathOf, decodePath, linkTo } from "../../../format/paths.ts";
import { type Heading, headingsOf, slugOf } from "../../../format/sections.ts";
import { findForms, type PageAddress } from "../../forms/find.ts";
import { contentElements } from "../../html/elements.ts";
import { parseHtml } from "../../html/tree.ts";
import type { ResolveUrl } from "../../html-to-markdown/inline.ts";
import { treeToMarkdown } from "../../html-to-markdown/to-markdown.ts";
import { checkParsingFits, HTML_COSTS } from "../../input/parsing-costs.ts";
import { asBuffer } from "../../input/text.ts";
import { plainTextOf } from "../../markdown/plain-text.ts";
import type { SiteInfo } from "../../site/site.ts";
import type { Conversion, ConversionContext, Converter } from "../common/converter.ts";
import { composeCopy } from "../common/copy.ts";
import { accountFor, countWords, describeLosses, piecesOf } from "./account.ts";
import { extractContent } from "./content.ts";
import { type HtmlHead, readHead, titleWithoutSiteName } from "./head.ts";
import { emptiedCells, structureLosses } from "./losses.ts";
import { findMedia } from "./media.ts";
import { pageResources } from "./resources.ts";

export interface ParsedHtml {
  readonly file: string;
  readonly document: Document;
  readonly head: HtmlHead;
  /** Whether some of its bytes are not text in the charset that it declares, or in UTF-8 if it declares none. */
  readonly isGarbled: boolean;
}

const MAX_HEAD_BYTES = 32 * 1024;
/** A page with a refresh and a shorter copy than this is only a redirect. */
const MAX_REDIRECT_COPY_LENGTH = 400;
/** Stands for the site's own origin while that is unknown. */
const PLACEHOLDER_ORIGIN = "https://site.invalid";
export const DRAWN_BY_SCRIPT = "It has no text: it is probably drawn by script.";
const GARBLED = "Some of its bytes are not in the charset that it declares, or UTF-8. Add <meta charset>.";

/** Converts a page that any generator built: it finds the page's own content, and writes that as Markdown. */
export const htmlConverter = {
  fileName: /\.html?$/i,
  maxBytes: 16 * 1024 * 1024,
  parse,
  convert,
} satisfies Converter<ParsedHtml>;

/** `charset` is the one that a host declared, if the page came from one. */
function parse(content: Uint8Array, file: string, charset?: string): ParsedHtml {
  const bytes = asBuffer(content);
  checkParsingFits(file, bytes, HTML_COSTS);
  const html = decodeBuffer(bytes, {
    defaultEncoding: "utf-8",
    transportLayerEncodingLabel: charset,
    maxBytes: charsetSearchLength(bytes),
  });
  const document = parseHtml(html.includes("\r") ? html.replace(/\r\n?/g, "\n") : html, file);
  const isGarbled = html.includes("\ufffd") && !bytes.includes("\ufffd");
  return { file, document, head: readHead(document), isGarbled };
}

/** Browsers honour a charset in the first kilobyte, and anywhere in the head. */
function charsetSearchLength(bytes: Buffer): number {
  const end = bytes.subarray(0, MAX_HEAD_BYTES).indexOf("</head>");
  return end === -1 ? MAX_HEAD_BYTES : Math.max(1024, end);
}

function convert({ file, document, head, isGarbled }: ParsedHtml, url: string, context: ConversionContext): Conversion {
  if (head.noindex && !head.refreshTo) return { kind: "left_out", reason: "It is marked noindex.", isLoss: false };
  const { site } = context;
  const address = addressOf(url, head, site);
  const resolve = urlResolver(address);
  const forms = findForms(document, address);
  const pieces = piecesOf(document);
  const resources = pageResources(context.resources, resolve, site);
  const { siteWide, buttonNames, scriptRegions, losses, links, missedSelector } = extractContent(
    document,
    head.title,
    context,
    resources,
  );
  const markdown = treeToMarkdown(document, resolve);

  if (head.refreshTo && (head.noindex || markdown.length < MAX_REDIRECT_COPY_LENGTH)) {
    return { kind: "redirect", target: decodePath(resolve(head.refreshTo)) };
  }
  if (head.hasScripts && /^(?:loading\b.{0,40})?$/i.test(markdown)) {
    return { kind: "left_out", reason: DRAWN_BY_SCRIPT, isLoss: true, links };
  }
  if (!markdown) return { kind: "left_out", reason: "It has no text.", isLoss: false, links };

  const passages = [...accountFor(pieces, document, markdown), ...buttonNames];
  const elements = contentElements(document);
  const title = titleOf(markdown, head, site) || url;
  const repeatsSiteDescription = head.description === site.description && url !== "/";
  return {
    kind: "page",
    page: {
      url,
      title,
      description: repeatsSiteDescription ? undefined : head.description,
      date: head.date,
      lang: head.lang === site.lang ? undefined : head.lang,
      canonical: head.canonical && resolve(head.canonical),
      markdown: composeCopy(title, markdown),
    },
    media: findMedia(elements, resolve, site.url),
    losses: [
      ...(isGarbled ? [GARBLED] : []),
      ...describeLosses(passages),
      ...scriptRegions,
      ...losses,
      ...emptiedCells(elements),
      ...structureLosses(elements, markdown),
    ],
    warnings: missedSelector ? [selectorWarning(file)] : [],
    forms,
    jsonLd: head.jsonLd,
    links,
    siteWideText: treeToMarkdown(siteWide, resolve),
    words: countWords(passages),
    passages: context.explains ? passages : undefined,
  };
}

function selectorWarning(file: string): Problem {
  return {
    code: "selector_missed",
    file,
    message: "foyer.index.content matches nothing here.",
    hint: "The usual rules were used.",
  };
}

/** Decodes percent-encoded letters beyond ASCII, so that an address in any script stays readable. */
function decodeLetters(address: string): string {
  return address.replace(/(?:%[89a-f][\da-f])+/gi, (encoded) => {
    const decoded = new TextDecoder().decode(Buffer.from(encoded.replaceAll("%", ""), "hex"));
    return /[\ufffd\s]/.test(decoded) ? encoded : decoded;
  });
}

function addressOf(url: string, head: HtmlHead, site: SiteInfo): PageAddress {
  const pageUrl = new URL(linkTo(basePathOf(site.url) + url), site.url ?? PLACEHOLDER_ORIGIN);
  const base = head.base && URL.canParse(head.base, pageUrl.href) ? new URL(head.base, pageUrl) : pageUrl;
  return { url: pageUrl, base, isKnown: site.url !== null };
}

/** Returns a function that turns a page's addresses on its own site into paths from the host's root. */
function urlResolver({ url: pageUrl, base }: PageAddress): ResolveUrl {
  const resolve = (address: string): string => {
    const target = URL.parse(address, base.href);
    if (target?.origin === pageUrl.origin) return decodeLetters(target.pathname + target.search + target.hash);
    return target && /^https?:/.test(target.protocol) ? target.href : address;
  };
  const resolved = new Map<string, string>();
  return (address) => {
    const result = resolved.get(address) ?? resolve(address);
    resolved.set(address, result);
    return result;
  };
}

function headingText(heading: Heading | undefined): string {
  return heading ? plainTextOf(`# ${heading.text}`).text : "";
}

/** Takes the first `<h1>` if that names the page, and otherwise its `<title>` or any first heading. */
function titleOf(markdown: string, head: HtmlHead, site: SiteInfo): string {
  const headTitle = titleWithoutSiteName(head, site.title);
  if (headTitle && !markdown.startsWith("# ") && !markdown.includes("\n# ")) return headTitle;
  const headings = headingsOf(markdown);
  const topHeadings = headings.filter(({ level }) => level === 1);
  const topHeading = headingText(topHeadings[0]);

  // On a page where every chapter has an <h1>, the first one names only its chapter.
  const agree = slugOf(topHeading).includes(slugOf(headTitle)) || slugOf(headTitle).includes(slugOf(topHeading));
  const namesChapter = topHeadings.length > 1 && headTitle !== site.title && !agree;
  if (topHeading && topHeading !== site.title && !namesChapter) return topHeading;
  return headTitle || topHeading || headingText(headings[0]);
}
