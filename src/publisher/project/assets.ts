import { createHash } from "node:crypto";
import { posix } from "node:path";
import { imageSize } from "image-size";
import { compareText } from "../../core/json.ts";
import { slugOf } from "../../format/sections.ts";
import type { MediaItem } from "../../format/shapes.ts";
import type { ProjectFiles } from "../input/files.ts";
import { type Size, videoSize } from "./video-size.ts";

/** A file that a page shows or links to, published under a name that changes with its content. */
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

export interface AssetUse {
  readonly asset: Asset;
  /** Where it is served: the asset's own path, or its place in public/. */
  readonly path: string;
  /** Present when it is shown as a picture or a video, and not only linked. */
  readonly shown?: Pick<MediaItem, "alt" | "caption" | "credit"> & {
    readonly size?: Size;
    readonly isPoster?: boolean;
  };
}

export const MEDIA_FORMATS: ReadonlyMap<string, MediaItem["kind"]> = new Map([
  ...["png", "jpg", "jpeg", "gif", "webp", "avif"].map((format) => [format, "image"] as const),
  ["svg", "vector"],
  ...["mp4", "webm", "mov"].map((format) => [format, "video"] as const),
]);

const ID_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";

function measure(bytes: Buffer, format: string): Size | undefined {
  try {
    if (MEDIA_FORMATS.get(format) === "video") return videoSize(bytes, format);
    const { width, height, orientation = 1 } = imageSize(bytes);
    // From 5 up, the camera was held on its side.
    return orientation >= 5 ? { width: height, height: width } : { width, height };
  } catch {
    return undefined;
  }
}

export class AssetLibrary {
  readonly #files: ProjectFiles;
  readonly #byFile = new Map<string, Asset>();
  readonly #digests = new Map<string, Buffer>();

  constructor(files: ProjectFiles) {
    this.#files = files;
  }

  /** Nothing if there is no such file. */
  find(file: string): Asset | undefined {
    if (!this.#byFile.has(file) && this.#files.stat(file)?.isFile()) this.#byFile.set(file, this.#load(file));
    return this.#byFile.get(file);
  }

  #load(file: string): Asset {
    const { name, ext } = posix.parse(file);
    const format = ext.slice(1).toLowerCase();
    const kind = MEDIA_FORMATS.get(format);
    const { digest, ...facts } = this.#files.derive("digest", file, () => {
      const bytes = this.#files.bytes(file);
      return {
        digest: createHash("sha256").update(bytes).digest(),
        bytes: bytes.length,
        size: kind && measure(bytes, format),
      };
    });
    const idOf = (length: number): string =>
      `${slugOf(name)}-${[...digest.subarray(0, length)].map((byte) => ID_ALPHABET[byte % 32]).join("")}`;
    // Four characters can collide among thousands of files called cover.jpg.
    const id = this.#digests.get(idOf(4))?.equals(digest) === false ? idOf(16) : idOf(4);
    this.#digests.set(id, digest);
    const path = `/media/${id}${ext.toLowerCase()}`;
    return this.#files.memory.recall(`asset ${file}`, [digest, id], () => ({ id, file, path, format, kind, ...facts }));
  }
}

/** One item for each file shown, described by the first use that says something. */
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
