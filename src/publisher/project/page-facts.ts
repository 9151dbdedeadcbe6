import { posix } from "node:path";
import { publicUrl } from "../../format/paths.ts";
import { placeOfKey } from "../input/front-matter.ts";
import type { SiteInfo } from "../site.ts";
import type { DocumentParts } from "../visitors/document.ts";
import type { Trace } from "./resolver.ts";
import { fileOf, type PagePlan } from "./routes.ts";
import { isExternal, type SiteMap, splitUrl } from "./site-map.ts";

type VisitorFacts = Pick<DocumentParts, "updated" | "author" | "image" | "imageAlt" | "faq" | "feed">;

/** A page's `canonical` is written as any link is, and becomes a whole address if the site has one. */
export function canonicalUrl(
  written: string | undefined,
  plan: PagePlan,
  map: SiteMap,
  site: SiteInfo,
): string | undefined {
  if (written === undefined || isExternal(written)) return written;
  const { path, suffix } = splitUrl(written);
  const target = map.pageOfSource(path, fileOf(plan)) ?? map.fromPage(path, plan.url);
  return publicUrl(site.url, map.has(`${target}/`) ? `${target}/` : target) + suffix;
}

/** The front matter that only a page's head and the feeds use. Other generators give these keys other shapes, which are passed over. */
export function visitorFacts({ url, route, entry }: PagePlan, site: SiteInfo, trace: Trace): VisitorFacts {
  const meta = { ...route.meta, ...entry?.document.meta };
  const textOf = (key: string): string | undefined => (typeof meta[key] === "string" && meta[key]) || undefined;
  const image = /^(?:\/(?!\/)|https?:\/\/).*/.exec(textOf("image") ?? "")?.[0];
  const local = image?.startsWith("/") ? splitUrl(image) : undefined;
  if (image && local) {
    const place = placeOfKey(entry?.document.meta.image ? entry.document : route, "image");
    trace.links.push({ ...local, written: image, place });
  }
  return {
    updated: textOf("updated"),
    author: textOf("author"),
    image: local?.path ?? image,
    imageAlt: textOf("image_alt"),
    faq: meta.faq,
    feed: entry && site.url ? posix.join(url, "../rss.xml") : undefined,
  };
}
