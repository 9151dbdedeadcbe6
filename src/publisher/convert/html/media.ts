import { posix } from "node:path";
import type { Element } from "domhandler";
import { oneLine } from "../../../core/text.ts";
import { basePathOf, decodePath, isSitePath } from "../../../format/paths.ts";
import { slugOf } from "../../../format/sections.ts";
import { childElements } from "../../html/elements.ts";
import { closest, textContent } from "../../html/tree.ts";
import { mediaSource, type ResolveUrl } from "../../html-to-markdown/inline.ts";
import { type AssetUse, MEDIA_FORMATS } from "../../site/assets.ts";

function captionOf(element: Element): string | null {
  const figure = closest(element, ({ name }) => name === "figure");
  const captions = figure ? childElements(figure, "figcaption") : [];
  return oneLine(captions.map(textContent).join(" ")) || null;
}

function describeMedia(element: Element, address: string, basePath: string): AssetUse {
  const decoded = decodePath(address.replace(/[?#].*/, ""));
  const isOnSite = decoded.startsWith(`${basePath}/`) && isSitePath(decoded);
  const path = isOnSite ? decoded.slice(basePath.length) : address;
  const format = posix.extname(decoded).slice(1).toLowerCase();
  const kind = element.name === "video" ? "video" : (MEDIA_FORMATS.get(format) ?? "image");

  const { alt, width, height, "aria-label": label } = element.attribs;
  const size = Number(width) > 0 && Number(height) > 0 ? { width: Number(width), height: Number(height) } : undefined;
  return {
    asset: { id: slugOf(address), file: isOnSite ? path.slice(1) : "", path, format, kind, bytes: 0 },
    path,
    shown: { alt: alt ?? label ?? "", caption: captionOf(element), credit: null, size },
  };
}

/** Lists the images and videos in a page's content, as its markup describes them. Those on other hosts have no `file`. */
export function findMedia(elements: readonly Element[], resolve: ResolveUrl, siteUrl: string | null): AssetUse[] {
  const basePath = basePathOf(siteUrl);
  return elements
    .filter(({ name }) => name === "img" || name === "video")
    .flatMap((element) => {
      const source = mediaSource(element);
      return source ? describeMedia(element, resolve(source), basePath) : [];
    });
}
