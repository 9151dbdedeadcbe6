import { posix } from "node:path";
import { decodePath, linkTo } from "../../format/paths.ts";

/** An address within the site, split at its query or fragment. */
export interface Target {
  /** Decoded, and without the base path. */
  readonly path: string;
  readonly suffix: string;
}

export function isExternal(url: string): boolean {
  return /^(?:[a-z][a-z\d+.-]*:|\/\/)/i.test(url.trim());
}

export function splitUrl(url: string): Target {
  const [, path = "", suffix = ""] = /^([^?#]*)(.*)$/s.exec(url.trim()) ?? [];
  return { path: decodePath(path), suffix };
}

/** Which addresses the site will have, and which source file each page comes from. */
export class SiteMap {
  readonly #base: string;
  readonly isPlainFolder: boolean;
  readonly #urlByFile = new Map<string, string>();
  readonly #paths = new Set<string>();

  constructor(base: string, isPlainFolder: boolean) {
    this.#base = base;
    this.isPlainFolder = isPlainFolder;
  }

  /** Names are compared in one normal form, since macOS and editors disagree on how to store é. */
  addPage(file: string, url: string): void {
    this.#urlByFile.set(file.normalize(), url);
    this.#paths.add(url);
  }

  addFile(path: string): void {
    this.#paths.add(path);
  }

  has(path: string): boolean {
    return this.#paths.has(path) || this.#paths.has(`${path}/`);
  }

  href({ path, suffix }: Target): string {
    return linkTo(this.#base + path) + suffix;
  }

  /** A path from the root, which its author may have written with the base path or without. */
  fromRoot(path: string): string {
    const hasBase = this.#base !== "" && `${path}/`.startsWith(`${this.#base}/`) && !this.has(path);
    return hasBase ? path.slice(this.#base.length) || "/" : path;
  }

  /** Where a browser would go from a page. */
  fromPage(path: string, pageUrl: string): string {
    if (path.startsWith("/")) return this.fromRoot(path);
    const folder = pageUrl.slice(0, pageUrl.lastIndexOf("/") + 1);
    return path ? posix.join(folder, /(?:^|\/)\.\.?$/.test(path) ? `${path}/` : path) : pageUrl;
  }

  /** The page that a link means when it names a source file, as links do on GitHub. */
  pageOfSource(path: string, linkingFile: string): string | undefined {
    if (!path || (path.startsWith("/") && !this.isPlainFolder)) return undefined;
    const file = posix.join(path.startsWith("/") ? "." : posix.dirname(linkingFile), path).normalize();
    const exact = this.#urlByFile.get(file);
    if (exact || !this.isPlainFolder) return exact;
    const url = posix.join("/", file, "/");
    return !file.startsWith("..") && this.#paths.has(url) ? url : undefined;
  }
}
