import type { Document } from "domhandler";
import { decodeBuffer } from "encoding-sniffer";
import { basePathOf, linkTo } from "../../format/paths.ts";
import { headingsOf } from "../../format/sections.ts";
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

export function readPage(files: ProjectFiles, file: string): ParsedPage {
  const bytes = files.bytes(file, MAX_PAGE_BYTES);
  const html = decodeBuffer(bytes, { defaultEncoding: "utf-8" });
  const document = parseHtml(html.includes("\r") ? html.replace(/\r\n?/g, "\n") : html, file);
  return {
    url: urlOfFile(file),
    document,
    head: headOf(document),
    isGarbled: html.includes("\ufffd") && !bytes.includes("\ufffd"),
  };
}

/** Addresses on the site become paths from the host's root, with letters of any script left readable. */
export function resolverFor({ url, head }: ParsedPage, site: SiteInfo): Resolve {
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

/** The words of a copy's first heading of this rank or a higher one. */
function firstHeading(markdown: string, rank: number): string | undefined {
  if (rank === 1 && !markdown.startsWith("# ") && !markdown.includes("\n# ")) return undefined;
  const heading = headingsOf(markdown).find(({ level, text }) => text && level <= rank);
  return heading && plainTextOf(`# ${heading.text}`).text;
}

export function convertPage(page: ParsedPage, site: SiteInfo, options: IndexOptions, repeats: Repeats): ConvertedPage {
  const content = contentOf(page.document, options, repeats);
  const resolve = resolverFor(page, site);
  const markdown = treeToMarkdown(content.main, resolve);
  const heading = firstHeading(markdown, 1);
  const title =
    (heading !== site.title && heading) || ownTitle(page.head, site) || firstHeading(markdown, 6) || page.url;
  return { ...content, title, markdown, resolve };
}
