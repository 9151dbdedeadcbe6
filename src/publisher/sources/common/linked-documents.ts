import { compareText } from "../../../core/json.ts";
import { Failure } from "../../../core/problem.ts";
import { shorten } from "../../../core/text.ts";
import { type LinkedConversion, type LinkedConverter, sitePathOf } from "../../convert/common/linked.ts";
import { linkedConverterFor } from "../../convert/formats.ts";
import type { Link } from "../../html/links.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { draftFolderOf } from "../../input/private-marks.ts";
import type { Page } from "../../site/site.ts";

/** Where a file that the site serves is kept. */
export interface ServedFile {
  /** The folder that its references cannot leave: "" or "public/". */
  readonly root: string;
  /** Its path in that folder. */
  readonly name: string;
}

export interface ServedFiles {
  readonly files: ProjectFiles;
  readonly siteUrl: string | null;
  /** Finds the file at a path of the site. It need not exist. */
  locate(path: string): ServedFile | undefined;
  /** Whether the config keeps a file from agents. */
  isExcluded?(file: string): boolean;
}

export type FinishedConversion = Exclude<LinkedConversion, { kind: "needs_files" }>;

export interface LinkedDocument {
  readonly file: string;
  /** Absent if none of it could be read. */
  readonly page?: Page;
  readonly losses: readonly string[];
}

const MAX_DESCRIPTION_LENGTH = 200;
const NOT_SERVED = /(?:^|\/)\.(?!well-known\/)|(?:^|\/)node_modules\/|^_mira\//;

/** Converts the PDFs and OpenAPI documents that public pages lead to, each once. No other is ever read. */
export class LinkedDocuments {
  readonly siteUrl: string | null;
  readonly #served: ServedFiles;
  readonly #conversions = new Map<string, FinishedConversion>();
  readonly #published = new Map<string, LinkedDocument>();

  constructor(served: ServedFiles) {
    this.siteUrl = served.siteUrl;
    this.#served = served;
  }

  get documents(): LinkedDocument[] {
    return [...this.#published.values()].sort((a, b) => compareText(a.file, b.file));
  }

  /** Publishes the documents behind the links that a visitor can see on the page at `from`. */
  async follow(links: readonly Link[], from: string): Promise<void> {
    for (const { address, text } of links) {
      const path = sitePathOf(address, from, this.siteUrl);
      const converter = path && linkedConverterFor(path);
      if (converter) await this.publish(path, converter, text);
    }
  }

  /** A document has no description of its own, so it takes the words of the first link to it. */
  async publish(path: string, converter: LinkedConverter, linkText = ""): Promise<void> {
    const served = this.#find(path);
    if (!served || this.#published.has(path)) return;
    const file = served.root + served.name;
    const conversion = await this.convert(path, converter);
    if (conversion?.kind === "lost") this.#published.set(path, { file, losses: [conversion.reason] });
    if (conversion?.kind !== "page") return;
    const description = shorten(linkText, MAX_DESCRIPTION_LENGTH) || undefined;
    const page = this.#served.files.cache.memoize(`linked page ${path}`, [conversion, description], () => ({
      ...conversion.page,
      description,
    }));
    this.#published.set(path, { file, page, losses: conversion.losses });
  }

  /** Converts a file without publishing it. There is no result if the site has no such file for agents. */
  async convert(path: string, converter: LinkedConverter): Promise<FinishedConversion | undefined> {
    const served = this.#find(path);
    if (!served) return undefined;
    const { files } = this.#served;
    const file = served.root + served.name;
    const run = async (others: Map<string, Uint8Array | null>): Promise<LinkedConversion> => {
      const parsed = converter.parse(files.bytes(file, converter.maxBytes), served.name);
      return converter.convert(parsed, path, { siteUrl: this.siteUrl, files: others });
    };
    // Only the first step depends on this file alone, so only it is kept for the next build.
    const first = (): Promise<LinkedConversion> =>
      files.memoizeForFile(`document ${this.siteUrl} ${path}`, file, () => run(new Map()));
    const conversion = this.#conversions.get(path) ?? (await this.#finish(first, run, served.root, converter));
    this.#conversions.set(path, conversion);
    return conversion;
  }

  /** Converts a document that a page holds in itself. Its references begin at that page. */
  convertEmbedded(text: string, pageUrl: string, converter: LinkedConverter): Promise<FinishedConversion> {
    const name = pageUrl.replace(/\/$/, "/index.html").slice(1);
    const run = async (others: Map<string, Uint8Array | null>): Promise<LinkedConversion> =>
      converter.convert(converter.parse(Buffer.from(text), name), pageUrl, { siteUrl: this.siteUrl, files: others });
    return this.#finish(() => run(new Map()), run, this.#served.locate(`/${name}`)?.root ?? "public/", converter);
  }

  /** Returns the bytes of the file at a path of the site, if it can be read. */
  read(path: string, maxBytes: number): Uint8Array | null {
    const served = this.#served.locate(path);
    return served ? this.#read(served.root + served.name, maxBytes) : null;
  }

  /** A converter cannot read files. Those that it asks for are read here, until it has them all. */
  async #finish(
    first: () => Promise<LinkedConversion>,
    run: (others: Map<string, Uint8Array | null>) => Promise<LinkedConversion>,
    root: string,
    { maxBytes }: LinkedConverter,
  ): Promise<FinishedConversion> {
    const others = new Map<string, Uint8Array | null>();
    try {
      let conversion = await first();
      while (conversion.kind === "needs_files") {
        for (const name of conversion.files) {
          others.set(name, this.#isPublic(root + name) ? this.#read(root + name, maxBytes) : null);
        }
        conversion = await run(others);
      }
      return conversion;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const reasons = error.problems.map(
        ({ line, message, hint }) => `${line ? `Line ${line}: ` : ""}${message} ${hint}`,
      );
      return { kind: "lost", reason: reasons.join(" ") };
    }
  }

  #read(file: string, maxBytes: number): Uint8Array | null {
    try {
      return this.#served.files.bytes(file, maxBytes);
    } catch (error) {
      if (error instanceof Failure) return null;
      throw error;
    }
  }

  #find(path: string): ServedFile | undefined {
    const served = this.#served.locate(path);
    if (!served) return undefined;
    const { files } = this.#served;
    const file = served.root + served.name;
    return this.#isPublic(file) && files.exists(file) && !files.isFolder(file) ? served : undefined;
  }

  #isPublic(file: string): boolean {
    return !NOT_SERVED.test(file) && !draftFolderOf(file) && !this.#served.isExcluded?.(file);
  }
}
