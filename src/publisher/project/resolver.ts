import { posix } from "node:path";
import { Failure, type Problem, type SourceLocation } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import type { Action } from "../../format/action.ts";
import { draftFolderOf } from "../input/private-marks.ts";
import type { HtmlAndCopy } from "../markdown/render.ts";
import { type Asset, type AssetLibrary, type AssetUse, MEDIA_FORMATS } from "./assets.ts";
import { type Frame, frameForms } from "./frames.ts";
import type { LinkUse } from "./links.ts";
import { isExternal, type SiteMap, splitUrl } from "./site-map.ts";

/** What rendering found in a page. It counts only if the page is published. */
export class Trace {
  readonly links: LinkUse[] = [];
  readonly assets: AssetUse[] = [];
  readonly ids = new Set<string>();
  readonly errors: Problem[] = [];
  readonly warnings: Problem[] = [];
  /** Set by the page's own meta tags. */
  noindex = false;
  refreshTo: string | undefined;
  hasSearch = false;
}

export interface LinkContext {
  readonly map: SiteMap;
  readonly assets: Pick<AssetLibrary, "find">;
  readonly actions: readonly Action[];
}

export type FrameRequest = Omit<Frame, "isVideo" | "alt"> & { readonly alt?: string };

/** Resolves the links and media that one source file puts on one page. */
export class Resolver {
  readonly trace: Trace;
  readonly actions: readonly Action[];
  readonly #map: SiteMap;
  readonly #assets: LinkContext["assets"];
  readonly #file: string;
  readonly #pageUrl: string;

  constructor({ map, assets, actions }: LinkContext, file: string, pageUrl: string, trace: Trace) {
    this.trace = trace;
    this.actions = actions;
    this.#map = map;
    this.#assets = assets;
    this.#file = file;
    this.#pageUrl = pageUrl;
  }

  place(line: number): SourceLocation {
    return { file: this.#file, line };
  }

  /** An address of the finished page, made to work from its copy too. */
  absolute(url: string): string {
    if (isExternal(url) || url.startsWith("/")) return url;
    const { path, suffix } = splitUrl(url);
    return this.#map.href({ path: this.#map.fromPage(path, this.#pageUrl), suffix });
  }

  /** Adds the base path to an address that is not checked, such as a form's. */
  withBase(url: string): string {
    if (isExternal(url) || !url.startsWith("/")) return url;
    const { path, suffix } = splitUrl(url);
    return this.#map.href({ path: this.#map.fromRoot(path), suffix });
  }

  link(url: string, line: number): HtmlAndCopy {
    if (isExternal(url)) return { html: url, copy: url };
    const { path: written, suffix } = splitUrl(url);
    const asBrowser = this.#map.fromPage(written, this.#pageUrl);
    const path =
      this.#map.pageOfSource(written, this.#file) ??
      (this.#map.has(asBrowser) ? asBrowser : (this.#linkedFile(written) ?? asBrowser));
    this.trace.links.push({ path, suffix, written: url, place: this.place(line) });
    const copy = this.#map.href({ path, suffix });
    const worksAsWritten = path === asBrowser && !written.startsWith("/") && !written.includes("+");
    return { html: worksAsWritten ? url : copy, copy };
  }

  /** Whether a link leads to this page, or to a part of the site that holds it. */
  leadsHere(url: string): boolean {
    const { path: written, suffix } = splitUrl(url);
    if (isExternal(url) || suffix.includes("#")) return false;
    const path = posix.join(
      this.#map.pageOfSource(written, this.#file) ?? this.#map.fromPage(written, this.#pageUrl),
      "/",
    );
    return path === this.#pageUrl || (path !== "/" && this.#pageUrl.startsWith(path));
  }

  /** A Markdown image or a `<mira-frame>`. */
  frame(request: FrameRequest, line: number): HtmlAndCopy {
    const refuse = (message: string, hint: string): void => {
      this.trace.errors.push({ code: "invalid_media", ...this.place(line), message, hint });
    };
    const asset = isExternal(request.src) ? undefined : this.#mediaFile(request.src, line);
    const isVideo = (asset?.kind ?? MEDIA_FORMATS.get(posix.extname(splitUrl(request.src).path).slice(1))) === "video";
    const { alt = "", caption = null, credit = null } = request;
    if (request.alt === undefined && !isVideo) {
      refuse(
        `The image ${mention(request.src)} has no alt text.`,
        'Add alt="what it shows", or alt="" if it is decoration.',
      );
    }
    if (asset && isVideo && !asset.size && !request.size) {
      refuse(`The size of the video ${mention(request.src)} cannot be read.`, "Give the frame a width and a height.");
    }
    if (asset) this.trace.assets.push({ asset, path: asset.path, shown: { alt, caption, credit, size: request.size } });
    const src = asset ? this.#map.href({ path: asset.path, suffix: "" }) : this.absolute(this.withBase(request.src));
    const poster = request.poster && this.plainMedia(request.poster, { alt, isPoster: true }, line).url;
    return frameForms({ ...request, src, alt, isVideo, poster, size: request.size ?? asset?.size });
  }

  /** The file of a plain `<img>` or `<video>`. One in public/ keeps its address. */
  plainMedia(src: string, shown: { alt: string; isPoster?: boolean }, line: number): { url: string; asset?: Asset } {
    const asset = isExternal(src) || !src ? undefined : this.#mediaFile(src, line);
    if (!asset) return { url: this.withBase(src) };
    const path =
      asset.file.startsWith("public/") && this.#map.has(asset.file.slice(6)) ? asset.file.slice(6) : asset.path;
    this.trace.assets.push({ asset, path, shown: { ...shown, caption: null, credit: null } });
    return { url: this.#map.href({ path, suffix: splitUrl(src).suffix }), asset };
  }

  /** The places where a path can point: public/, the project's root, or beside the source file. */
  #candidates(path: string): string[] {
    if (path.startsWith("@/")) return [posix.normalize(path.slice(2))];
    const inPublic = `public${posix.normalize(this.#map.fromPage(path, this.#pageUrl))}`;
    if (!path.startsWith("/")) return [posix.join(posix.dirname(this.#file), path), inPublic];
    return [inPublic, posix.join(".", path)];
  }

  #mediaFile(src: string, line: number): Asset | undefined {
    const candidates = this.#candidates(splitUrl(src).path);
    try {
      for (const file of candidates) {
        const asset = this.#assets.find(file);
        if (!asset) continue;
        if (asset.kind || file.startsWith("public/")) return asset;
        const hint = `The formats are ${[...MEDIA_FORMATS.keys()].join(", ")}.`;
        this.trace.warnings.push({
          code: "missing_image",
          ...this.place(line),
          message: `${mention(src)} is not an image or a video.`,
          hint,
        });
        return undefined;
      }
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.trace.errors.push(
        ...error.problems.map((problem) => ({
          ...problem,
          ...this.place(line),
          message: `${mention(src)}: ${problem.message}`,
        })),
      );
      return undefined;
    }
    const message = `The image ${mention(src)} does not exist.`;
    this.trace.warnings.push({
      code: "missing_image",
      ...this.place(line),
      message,
      hint: `Put it at ${candidates[0]}, or correct its path.`,
    });
    return undefined;
  }

  /** Publishes a file that lies beside the sources, such as a PDF. Never a draft, or a page's source, which may be one. */
  #linkedFile(path: string): string | undefined {
    const [file] = this.#candidates(path);
    if (!file || path.startsWith("/") || /(?:^|\/)(?:\.|node_modules\/)|\.(?:mdx?|markdown|mira)$/i.test(file))
      return undefined;
    if (draftFolderOf(file)) return undefined;
    try {
      const asset = this.#assets.find(file);
      if (asset) this.trace.assets.push({ asset, path: asset.path });
      return asset?.path;
    } catch (error) {
      // It is then reported as the broken link that it is.
      if (error instanceof Failure) return undefined;
      throw error;
    }
  }
}
