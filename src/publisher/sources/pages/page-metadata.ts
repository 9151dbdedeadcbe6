import { posix } from "node:path";
import { publicUrl } from "../../../format/paths.ts";
import { locationOfKey, type SourceDocument, textOfKey } from "../../input/front-matter.ts";
import type { RenderLog } from "../../markup/render-log.ts";
import {
  hasPath,
  isExternal,
  resolveFromPage,
  type SiteMap,
  splitUrl,
  urlOfSourceFile,
} from "../../markup/site-map.ts";
import type { SiteInfo } from "../../site/site.ts";
import type { DocumentParts } from "../../theme/document.ts";
import { fileOf, type PagePlan } from "./plan.ts";

/** What a page's front matter says for its head, the sitemap and the feeds. */
export type FrontMatterMetadata = Omit<DocumentParts, "title" | "noindex" | "robots" | "hasCopy" | "css" | "body"> & {
  readonly title?: string;
};

const LANGUAGE_TAG = /^[a-z]{2,3}(?:[-_][a-z\d]+)*$/i;

/** Lists the documents whose front matter applies to a page. An entry comes before its route, and overrides it. */
export function documentsOf({ entry, source }: PagePlan): SourceDocument[] {
  return entry ? [entry.document, source] : [source];
}

/** Resolves `canonical` as any link is resolved, and makes it a whole address if the site has one. */
function canonicalUrl(written: string | undefined, plan: PagePlan, map: SiteMap, site: SiteInfo): string | undefined {
  if (written === undefined || isExternal(written)) return written;
  const { path, suffix } = splitUrl(written);
  const target = urlOfSourceFile(map, path, fileOf(plan)) ?? resolveFromPage(map, path, plan.url);
  return publicUrl(site.url, hasPath(map, `${target}/`) ? `${target}/` : target) + suffix;
}

/** Returns the picture for link previews. One on the site is logged as a link, so that it is checked. */
function previewImage(written: string | undefined, { entry, source }: PagePlan, log: RenderLog): string | undefined {
  const image = /^(?:\/(?!\/)|https?:\/\/).*/.exec(written ?? "")?.[0];
  if (!image?.startsWith("/")) return image;
  const target = splitUrl(image);
  const location = locationOfKey(entry?.document.meta.image ? entry.document : source, "image");
  log.links.push({ ...target, written: image, location });
  return target.path;
}

export function readMetadata(plan: PagePlan, map: SiteMap, site: SiteInfo, log: RenderLog): FrontMatterMetadata {
  const { url, source, entry } = plan;
  const documents = documentsOf(plan);
  const text = (key: string): string | undefined => documents.map((document) => textOfKey(document, key)).find(Boolean);
  // Other generators give some keys lists or objects as values. Those are ignored, where `text` would refuse them.
  const meta = { ...source.meta, ...entry?.document.meta };
  const textIfString = (key: string): string | undefined => (typeof meta[key] === "string" && meta[key]) || undefined;
  const isOtherLanguage = (tag: unknown): tag is string =>
    typeof tag === "string" && tag !== site.lang && LANGUAGE_TAG.test(tag);
  return {
    url,
    title: text("title"),
    description: text("description"),
    date: text("date"),
    canonical: canonicalUrl(text("canonical"), plan, map, site),
    lang: documents.map((document) => document.meta.lang).find(isOtherLanguage),
    updated: textIfString("updated"),
    author: textIfString("author"),
    image: previewImage(textIfString("image"), plan, log),
    imageAlt: textIfString("image_alt"),
    faq: meta.faq,
    feed: entry && site.url ? posix.join(url, "../rss.xml") : undefined,
  };
}
