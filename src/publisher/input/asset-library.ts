import { createHash } from "node:crypto";
import { posix } from "node:path";
import { imageSize } from "image-size";
import { Failure } from "../../core/problem.ts";
import { slugOf } from "../../format/sections.ts";
import { type Asset, type AssetLookup, MEDIA_FORMATS, type Size } from "../site/assets.ts";
import type { ProjectFiles } from "./files.ts";
import { mayBeLinked } from "./private-marks.ts";
import { videoSize } from "./video-size.ts";

const ID_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";

function readSize(bytes: Buffer, format: string): Size | undefined {
  try {
    if (MEDIA_FORMATS.get(format) === "video") return videoSize(bytes, format);
    const { width, height, orientation = 1 } = imageSize(bytes);
    // An EXIF orientation from 5 up means that the camera was held on its side.
    return orientation >= 5 ? { width: height, height: width } : { width, height };
  } catch {
    return undefined;
  }
}

/** Reads, measures and names the files that pages refer to, each once in a build. */
export class AssetLibrary {
  readonly #files: ProjectFiles;
  readonly #isWithheld: (file: string) => boolean;
  readonly #lookups = new Map<string, AssetLookup>();
  readonly #digestsById = new Map<string, Buffer>();

  /** `isWithheld` names the files that must count as missing, although they exist. */
  constructor(files: ProjectFiles, isWithheld: (file: string) => boolean = () => false) {
    this.#files = files;
    this.#isWithheld = isWithheld;
  }

  lookUp(file: string): AssetLookup {
    if (!this.#lookups.has(file)) this.#lookups.set(file, this.#tryToLoad(file));
    return this.#lookups.get(file);
  }

  #tryToLoad(file: string): AssetLookup {
    try {
      if (!this.#files.stat(file)?.isFile() || this.#isWithheld(file)) return undefined;
      const asset = this.#load(file);
      // A symbolic link must not publish a private file under another name.
      const isDisguised =
        !asset.kind && !file.startsWith("public/") && mayBeLinked(file) && !mayBeLinked(this.#files.realPath(file));
      return isDisguised ? undefined : asset;
    } catch (error) {
      if (error instanceof Failure) return { problems: error.problems };
      throw error;
    }
  }

  #load(file: string): Asset {
    const { name, ext } = posix.parse(file);
    const format = ext.slice(1).toLowerCase();
    const kind = MEDIA_FORMATS.get(format);
    const { digest, bytes, size } = this.#files.memoizeForFile("digest", file, () => {
      const content = this.#files.bytes(file);
      return {
        digest: createHash("sha256").update(content).digest(),
        bytes: content.length,
        size: kind && readSize(content, format),
      };
    });
    const id = this.#assignId(name, digest);
    const path = `/media/${id}${ext.toLowerCase()}`;
    // An unchanged asset stays the same object, which keeps the pages that use it in the cache.
    return this.#files.cache.memoize(`asset ${file}`, [digest, id], () => ({
      id,
      file,
      path,
      format,
      kind,
      bytes,
      size,
    }));
  }

  #assignId(name: string, digest: Buffer): string {
    const idOf = (length: number): string =>
      `${slugOf(name)}-${[...digest.subarray(0, length)].map((byte) => ID_ALPHABET[byte % 32]).join("")}`;
    // Four characters can collide among thousands of files called cover.jpg.
    const collides = this.#digestsById.get(idOf(4))?.equals(digest) === false;
    const id = idOf(collides ? 16 : 4);
    this.#digestsById.set(id, digest);
    return id;
  }
}
