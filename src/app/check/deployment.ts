import type * as z from "zod";
import type { Fetcher } from "../../core/fetcher.ts";
import type { SiteHeaders } from "../../core/headers.ts";
import { Failure } from "../../core/problem.ts";
import { mention, shorten } from "../../core/text.ts";
import { MAX_FILE_BYTES, REQUEST_TIMEOUT_MS } from "../../format/limits.ts";
import { isSitePath, linkTo } from "../../format/paths.ts";
import type { HttpAnswer } from "../../net/http-client.ts";
import { parseFile } from "../../reader/files/published.ts";
import type { WebSource } from "../../reader/files/web-source.ts";
import { publishedSource, siteFetcher } from "../sources/deployed-source.ts";
import { type FaultKind, Faults } from "./faults.ts";

const CONCURRENCY = 6;
/** After this many requests without an answer, the check stops asking the host. */
const MAX_UNANSWERED = 10;

/** The kind of fault for each of the reader's problem codes. Any other code counts as `unreachable`. */
const FAULT_BY_CODE: Readonly<Record<string, FaultKind>> = {
  fallback_page: "fallback_page",
  redirect: "redirect",
  redirect_elsewhere: "redirect",
  file_too_large: "file_too_large",
  not_utf8: "damaged_file",
  damaged_file: "damaged_file",
};

/** A file's text, or why a reader would not get it. */
export type ReadResult =
  | { readonly text: string; readonly fault?: undefined }
  | { readonly text?: undefined; readonly fault: FaultKind; readonly detail?: string };

/** Whether the host has no such file, in any of the ways that hosts say so. */
export function isAbsent({ fault }: ReadResult): boolean {
  return fault === "missing_file" || fault === "fallback_page" || fault === "redirect";
}

/** At most `limit` items, evenly spread. */
export function sampleOf<T>(items: readonly T[], limit: number): T[] {
  const share = Math.min(1, limit / items.length);
  return items.filter((_, index) => Math.floor(index * share) > Math.floor((index - 1) * share));
}

/** A deployed site under check. It reads with the reader's own code, only by GET, and only from the site's origin. */
export class Deployment {
  readonly faults = new Faults();
  readonly location: string;
  readonly #source: WebSource;
  readonly #client: Fetcher;

  constructor(url: string, headers: SiteHeaders) {
    this.#source = publishedSource(url, headers);
    this.#client = siteFetcher(url, headers);
    this.location = this.#source.location;
  }

  async read(path: string, from: "site" | "host" = "site"): Promise<ReadResult> {
    if (!isSitePath(path)) return { fault: "damaged_file", detail: "it is not a path within the site" };
    try {
      const file = await this.#source.use((files) => (from === "site" ? files.read(path) : files.readOnHost(path)));
      return file ?? { fault: "missing_file" };
    } catch (error) {
      return this.#resultOf(error, path);
    }
  }

  /** Reads a file that the site must have, and reports a fault if it cannot. */
  async require(path: string): Promise<string | undefined> {
    const result = await this.read(path);
    this.reportFault(path, result);
    return result.text;
  }

  async requireJson<T>(path: string, shape: z.ZodType<T>): Promise<T | undefined> {
    const text = await this.require(path);
    return text === undefined ? undefined : this.parse(path, text, shape);
  }

  parse<T>(path: string, text: string, shape: z.ZodType<T>): T | undefined {
    try {
      return parseFile(text, path, shape);
    } catch (error) {
      this.reportFault(path, this.#resultOf(error, path));
      return undefined;
    }
  }

  reportFault(path: string, result: ReadResult): void {
    if (result.fault) this.faults.add(result.fault, path, result.detail);
  }

  /** Returns the raw response, for what a reader never looks at: HTML pages, media and headers. */
  async get(path: string, maxBytes = MAX_FILE_BYTES): Promise<HttpAnswer | undefined> {
    if (!isSitePath(path)) return undefined;
    const url = new URL(this.location + linkTo(path));
    const request = { method: "GET", url, headers: {}, maxBytes, timeoutMs: REQUEST_TIMEOUT_MS } as const;
    const answer = await this.#client.request(request);
    if (answer.kind === "answered") return { ...answer, body: Buffer.from(answer.body) };
    this.faults.add("unreachable", path, mention(answer.reason));
    return undefined;
  }

  /** Runs `visit` on every item, a few at a time. */
  async forEach<T>(items: readonly T[], visit: (item: T) => Promise<unknown>): Promise<void> {
    const queue = items.values();
    const worker = async (): Promise<void> => {
      for (const item of queue) if (this.faults.count("unreachable") < MAX_UNANSWERED) await visit(item);
    };
    await Promise.all(Array.from({ length: CONCURRENCY }, worker));
  }

  async close(): Promise<void> {
    await Promise.all([this.#source.close(), this.#client.close()]);
  }

  #resultOf(error: unknown, path: string): ReadResult {
    if (!(error instanceof Failure)) throw error;
    const { code = "", message = "" } = error.problems[0] ?? {};
    const fault = FAULT_BY_CODE[code] ?? "unreachable";
    if (fault === "fallback_page" || fault === "file_too_large") return { fault };
    // The reader's message begins with the file, which the report names itself.
    const reason = message.replace(`The site's ${path} is damaged: `, "").replace(/^https?:\S+ (?:redirects )?/, "");
    return { fault, detail: shorten(reason.replace(/(?:, and redirects are not followed)?\.$/, ""), 200) };
  }
}
