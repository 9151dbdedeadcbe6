import { posix } from "node:path";
import type { ParentNode } from "domhandler";
import { Failure } from "../../core/problem.ts";
import { oneLine } from "../../core/text.ts";
import { basePathOf, decodePath, isSitePath } from "../../format/paths.ts";
import { slugOf } from "../../format/sections.ts";
import { childElements, isContent } from "../html/elements.ts";
import { mediaSource, type Resolve } from "../html/inline.ts";
import { closest, descendants, textIn } from "../html/tree.ts";
import { type Asset, type AssetLibrary, type AssetUse, MEDIA_FORMATS } from "../project/assets.ts";

function localAsset(assets: AssetLibrary, path: string): Asset | undefined {
  try {
    return assets.find(path.slice(1));
  } catch (error) {
    // It leads out of the folder, or cannot be read. It is still listed, with what the page says of it.
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

/** The images and videos in a page's content. They stay where the site has them. */
export function mediaIn(main: ParentNode, resolve: Resolve, siteUrl: string | null, assets: AssetLibrary): AssetUse[] {
  const base = basePathOf(siteUrl);
  return descendants(main, (element) => isContent(element) && element.name !== "pre").flatMap((element) => {
    const source = (element.name === "img" || element.name === "video") && isContent(element) && mediaSource(element);
    if (!source) return [];
    const address = resolve(source);
    const written = decodePath(address.replace(/[?#].*/, ""));
    const isOwn = written.startsWith(`${base}/`) && isSitePath(written);
    const path = isOwn ? written.slice(base.length) : address;
    const format = posix.extname(written).slice(1).toLowerCase();
    const kind = element.name === "video" ? "video" : (MEDIA_FORMATS.get(format) ?? "image");
    const found = isOwn ? localAsset(assets, path) : undefined;
    const asset = { id: slugOf(address), file: "", format, bytes: 0, ...found, path, kind };

    const { alt, width, height, "aria-label": label } = element.attribs;
    const figure = closest(element, ({ name }) => name === "figure");
    const caption = oneLine((figure ? childElements(figure, "figcaption") : []).map(textIn).join(" ")) || null;
    const size = Number(width) > 0 && Number(height) > 0 ? { width: Number(width), height: Number(height) } : undefined;
    return [{ asset, path, shown: { alt: alt ?? label ?? "", caption, credit: null, size } }];
  });
}
