import { posix } from "node:path";
import type { SourceLocation } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import type { Action } from "../../format/action.ts";
import { mayBeLinked } from "../input/private-marks.ts";
import type { HtmlAndCopy } from "../markdown/render.ts";
import { type Asset, type AssetLookup, isAsset, MEDIA_FORMATS } from "../site/assets.ts";
import { type Frame, renderFrame } from "./frames.ts";
import type { RenderLog } from "./render-log.ts";
import {
  fileInVault,
  guessedUrl,
  hasPath,
  hrefOfTarget,
  isExternal,
  resolveFromPage,
  type SiteMap,
  splitUrl,
  urlOfSourceFile,
  withoutBasePath,
} from "./site-map.ts";

export interface LinkContext {
  readonly map: SiteMap;
  readonly actions: readonly Action[];
  lookUpAsset(file: string): AssetLookup;
}

export type FrameRequest = Omit<Frame, "isVideo" | "alt"> & { readonly alt?: string };

/** Resolves the links and media that one source file puts on one page, and logs each of them. */
export class Resolver {
  readonly log: RenderLog;
  readonly actions: readonly Action[];
  readonly #map: SiteMap;
  readonly #lookUpAsset: LinkContext["lookUpAsset"];
  readonly #file: string;
  readonly #pageUrl: string;
  /** The files from which a relative path may start. Generators differ on that for an included text. */
  readonly #bases: readonly string[];

  constructor(
    { map, actions, lookUpAsset }: LinkContext,
    file: string,
    pageUrl: string,
    log: RenderLog,
    includedBy?: string,
  ) {
    this.log = log;
    this.actions = actions;
    this.#map = map;
    this.#lookUpAsset = lookUpAsset;
    this.#file = file;
    this.#pageUrl = pageUrl;
    this.#bases = includedBy && includedBy !== file ? [file, includedBy] : [file];
  }

  location(line: number): SourceLocation {
    return { file: this.#file, line };
  }

  /** Makes an address relative to the host's root, so that it works from the page's copy too. */
  absolute(url: string): string {
    if (isExternal(url) || url.startsWith("/")) return url;
    const { path, suffix } = splitUrl(url);
    return this.#href(this.#fromPage(path), suffix);
  }

  /** Adds the base path to an address that is not checked, such as a form's. */
  withBase(url: string): string {
    if (isExternal(url) || !url.startsWith("/")) return url;
    const { path, suffix } = splitUrl(url);
    return this.#href(withoutBasePath(this.#map, path), suffix);
  }

  /** A link may name a page's source file, an address of the site, or a file beside the sources, in that order. */
  link(url: string, line: number): HtmlAndCopy {
    if (isExternal(url)) return { html: url, copy: url };
    const { path: written, suffix } = splitUrl(url);
    const asBrowser = this.#fromPage(written);
    let path = this.#fromAnyBase((base) => urlOfSourceFile(this.#map, written, base));
    if (!hasPath(this.#map, asBrowser)) {
      path ??= this.#fromAnyBase((base) => this.#linkedFile(written, base));
      path ??= this.#fromAnyBase((base) => guessedUrl(this.#map, written, base));
    }
    path ??= asBrowser;
    this.log.links.push({ path, suffix, written: url, location: this.location(line) });
    const copy = this.#href(path, suffix);
    const worksAsWritten = path === asBrowser && !written.startsWith("/") && !written.includes("+");
    return { html: worksAsWritten ? url : copy, copy };
  }

  /** Whether a link leads to this page, or to a part of the site that contains it. */
  leadsHere(url: string): boolean {
    const { path: written, suffix } = splitUrl(url);
    if (isExternal(url) || suffix.includes("#")) return false;
    const path = posix.join(urlOfSourceFile(this.#map, written, this.#file) ?? this.#fromPage(written), "/");
    return path === this.#pageUrl || (path !== "/" && this.#pageUrl.startsWith(path));
  }

  /** Renders a Markdown image or a `<mira-frame>`. */
  frame(request: FrameRequest, line: number): HtmlAndCopy {
    const refuse = (message: string, hint: string): void => {
      this.log.errors.push({ code: "invalid_media", ...this.location(line), message, hint });
    };
    const asset = isExternal(request.src) ? undefined : this.#mediaFile(request.src, line);
    const extension = posix.extname(splitUrl(request.src).path).slice(1);
    const isVideo = (asset?.kind ?? MEDIA_FORMATS.get(extension)) === "video";
    const size = request.size ?? asset?.size;
    if (request.alt === undefined && !isVideo) {
      refuse(
        `The image ${mention(request.src)} has no alt text.`,
        'Add alt="what it shows", or alt="" if it is decoration.',
      );
    }
    if (asset && isVideo && !size) {
      refuse(`The size of the video ${mention(request.src)} cannot be read.`, "Give the frame a width and a height.");
    }

    const { alt = "", caption = null, credit = null } = request;
    if (asset) this.log.assets.push({ asset, path: asset.path, shown: { alt, caption, credit, size: request.size } });
    const src = asset ? this.#href(asset.path) : this.absolute(this.withBase(request.src));
    const poster = request.poster && this.plainMedia(request.poster, { alt, isPoster: true }, line).url;
    return renderFrame({ ...request, src, alt, isVideo, poster, size });
  }

  /** Resolves the file of a plain `<img>` or `<video>`. A file in public/ keeps its address. */
  plainMedia(src: string, shown: { alt: string; isPoster?: boolean }, line: number): { url: string; asset?: Asset } {
    const asset = isExternal(src) || !src ? undefined : this.#mediaFile(src, line);
    if (!asset) return { url: this.withBase(src) };
    const publicPath = asset.file.slice("public".length);
    const path = asset.file.startsWith("public/") && hasPath(this.#map, publicPath) ? publicPath : asset.path;
    this.log.assets.push({ asset, path, shown: { ...shown, caption: null, credit: null } });
    return { url: this.#href(path, splitUrl(src).suffix), asset };
  }

  #href(path: string, suffix = ""): string {
    return hrefOfTarget(this.#map, { path, suffix });
  }

  #fromPage(path: string): string {
    return resolveFromPage(this.#map, path, this.#pageUrl);
  }

  #fromAnyBase(find: (base: string) => string | undefined): string | undefined {
    for (const base of this.#bases) {
      const found = find(base);
      if (found !== undefined) return found;
    }
    return undefined;
  }

  /** Lists the files that a path could mean: beside the source file, in public/, from the root, or by name in a vault. */
  #candidates(path: string): string[] {
    if (path.startsWith("@/")) return [posix.normalize(path.slice(2))];
    const inPublic = `public${posix.normalize(this.#fromPage(path))}`;
    if (path.startsWith("/")) return [inPublic, posix.join(".", path)];
    const beside = this.#bases.map((base) => posix.join(posix.dirname(base), path));
    const named = fileInVault(this.#map, path, this.#file);
    // MkDocs leaves raw HTML as it is, so its authors write those paths from the page's address.
    const fromAddress = this.#map.linkStyle === "github" ? posix.join(".", this.#fromPage(path)) : undefined;
    return [...beside, inPublic, named, fromAddress].filter((file) => file !== undefined);
  }

  #mediaFile(src: string, line: number): Asset | undefined {
    const warn = (message: string, hint: string): void => {
      this.log.warnings.push({ code: "missing_image", ...this.location(line), message, hint });
    };
    const candidates = this.#candidates(splitUrl(src).path);
    for (const file of candidates) {
      const found = this.#lookUpAsset(file);
      if (!found) continue;
      if (!isAsset(found)) {
        for (const problem of found.problems) {
          this.log.errors.push({ ...problem, ...this.location(line), message: `${mention(src)}: ${problem.message}` });
        }
        return undefined;
      }
      if (found.kind || file.startsWith("public/")) return found;
      warn(`${mention(src)} is not an image or a video.`, `The formats are ${[...MEDIA_FORMATS.keys()].join(", ")}.`);
      return undefined;
    }
    warn(`The image ${mention(src)} does not exist.`, `Put it at ${candidates[0]}, or correct its path.`);
    return undefined;
  }

  /** Publishes a linked file that lies beside the sources, such as a PDF, and returns its path on the site. */
  #linkedFile(path: string, base: string): string | undefined {
    const beside = path.startsWith("@/") ? posix.normalize(path.slice(2)) : posix.join(posix.dirname(base), path);
    const file = fileInVault(this.#map, path, base) ?? beside;
    if (path.startsWith("/") || !mayBeLinked(file)) return undefined;
    const asset = this.#lookUpAsset(file);
    // A file that cannot be read is reported later, as a broken link.
    if (!isAsset(asset)) return undefined;
    this.log.assets.push({ asset, path: asset.path });
    return asset.path;
  }
}
