import { Failure } from "../core/problem.ts";
import type { WebPages } from "./catalog.ts";

/** A source returns the same object for as long as the file is unchanged, so it can be the key of a cache. */
export interface SiteFile {
  readonly text: string;
}

/** A site's published files. */
export interface SiteFiles {
  /** Returns undefined if the site has no such file. */
  read(path: string): Promise<SiteFile | undefined>;
  /** Like `read`, but bypasses any cache. */
  readAfresh(path: string): Promise<SiteFile | undefined>;
  /** Like `read`, for a path from the host's root, which may lie outside the site's base path. */
  readOnHost(path: string): Promise<SiteFile | undefined>;
  /** What to do about a file that the site must have and lacks. */
  adviceOnMissing(path: string): Promise<string>;
  /** Present if the source can convert web pages. The converters are large, so they load on first use. */
  webPages?(): Promise<WebPages>;
  /** Notes to add to every tool result, such as which pages a build left out. */
  readonly notes: readonly string[];
}

/** Where published files come from. It is all that differs between a project, a folder and a deployed site. */
export interface FileSource {
  /** The folder or address, for messages. */
  readonly location: string;
  /** Calls `answer` with the site's current files. Each tool call uses this once. */
  use<T>(answer: (files: SiteFiles) => Promise<T>): Promise<T>;
  /** Calls back when the site's actions may have changed. Returns the function that stops it. */
  watchActions(listener: () => void): () => void;
  close(): Promise<void>;
}

/** Characters of file text that a source keeps. */
export const CACHE_SIZE = 64 * 1024 * 1024;

export function tooLarge(location: string): Failure {
  return new Failure({
    code: "file_too_large",
    message: `${location} is larger than 16 MB.`,
    hint: "The site's owner must split it.",
  });
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

export function decodeFile(bytes: Uint8Array, location: string): SiteFile {
  try {
    return { text: utf8.decode(bytes) };
  } catch {
    throw new Failure({
      code: "not_utf8",
      message: `${location} is not UTF-8 text.`,
      hint: "The site's owner must publish it again.",
    });
  }
}
