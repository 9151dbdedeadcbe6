import { posix } from "node:path";
import { placeOfKey } from "../input/front-matter.ts";
import type { SiteInfo } from "../site.ts";
import type { DocumentParts } from "../visitors/document.ts";
import type { Trace } from "./resolver.ts";
import type { PagePlan } from "./routes.ts";
import { splitUrl } from "./site-map.ts";

type VisitorFacts = Pick<DocumentParts, "updated" | "author" | "image" | "imageAlt" | "faq" | "feed">;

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
