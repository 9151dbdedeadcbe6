import { compareText } from "../../core/json.ts";
import type { Problem } from "../../core/problem.ts";
import type { MediaItem } from "../../format/shapes.ts";

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** A file that a page shows or links to. A build publishes it under a name that changes with its content. */
export interface Asset {
  readonly id: string;
  readonly file: string;
  readonly path: string;
  readonly format: string;
  readonly bytes: number;
  /** Absent for a file that is neither image nor video. */
  readonly kind?: MediaItem["kind"];
  readonly size?: Size;
}

/** The result of looking for a file: the asset, the reasons why it cannot be read, or nothing if it does not exist. */
export type AssetLookup = Asset | { readonly problems: readonly Problem[] } | undefined;

export function isAsset(lookup: AssetLookup): lookup is Asset {
  return lookup !== undefined && !("problems" in lookup);
}

export interface AssetUse {
  readonly asset: Asset;
  /** Where it is served: at the asset's own path, or at its path in public/. */
  readonly path: string;
  /** Present when it is shown as a picture or a video, and not only linked. */
  readonly shown?: Pick<MediaItem, "alt" | "caption" | "credit"> & {
    readonly size?: Size;
    readonly isPoster?: boolean;
  };
}

export const MEDIA_FORMATS: ReadonlyMap<string, MediaItem["kind"]> = new Map([
  ["png", "image"],
  ["jpg", "image"],
  ["jpeg", "image"],
  ["gif", "image"],
  ["webp", "image"],
  ["avif", "image"],
  ["svg", "vector"],
  ["mp4", "video"],
  ["webm", "video"],
  ["mov", "video"],
]);

/** Lists each picture and video once. Its alt text, caption and credit come from the first use that has them. */
export function mediaItems(uses: readonly (AssetUse & { readonly page: string | null })[]): MediaItem[] {
  const items = new Map<string, MediaItem>();
  for (const { asset, path, shown, page } of uses) {
    if (!shown || !asset.kind) continue;
    const known = items.get(asset.id);
    const pages = known?.pages ?? [];
    const size = asset.size ?? shown.size;
    items.set(asset.id, {
      id: asset.id,
      kind: asset.kind,
      width: size?.width ?? null,
      height: size?.height ?? null,
      alt: known?.alt || shown.alt,
      caption: known?.caption ?? shown.caption,
      credit: known?.credit ?? shown.credit,
      pages: page === null || shown.isPoster || pages.at(-1) === page ? pages : [...pages, page],
      formats: known?.formats ?? [{ src: path, format: asset.format, bytes: asset.bytes }],
    });
  }
  return [...items.values()].sort((a, b) => compareText(a.id, b.id));
}
