import type * as z from "zod";
import { Failure } from "../../core/problem.ts";
import { mention, shorten } from "../../core/text.ts";
import { MAX_FILE_BYTES, REQUEST_TIMEOUT_MS } from "../../format/limits.ts";
import { isSitePath, linkTo } from "../../format/paths.ts";
import { ANY_ADDRESS } from "../../net/guard.ts";
import { type HttpAnswer, HttpClient } from "../../net/http-client.ts";
import { parseFile } from "../../reader/published.ts";
import type { WebSource } from "../../reader/web-source.ts";
import { deployedSource } from "../sources/deployed-source.ts";
import { type FaultKind, Faults } from "./faults.ts";

const AT_ONCE = 6;
/** A host that keeps failing is left in peace. */
const MAX_UNANSWERED = 10;

/** By the code of the reader's failure. */
const KIND_OF: Readonly<Record<string, FaultKind>> = {
  fallback_page: "fallback_page",
  redirect: "redirect",
  redirect_elsewhere: "redirect",
  file_too_large: "file_too_large",
  not_utf8: "damaged_file",
  damaged_file: "damaged_file",
};

/** A file's text, or why a reader would not get it. */
export type Reading =
  | { readonly text: string; readonly fault?: undefined }
  | { readonly text?: undefined; readonly fault: FaultKind; readonly detail?: string };

/** Whether the host has no such file, in any of the ways that hosts say so. */
export function isAbsent({ fault }: Reading): boolean {
  return fault === "missing_file" || fault === "fallback_page" || fault === "redirect";
}

/** At most `limit` items, evenly spread. */
export function sampleOf<T>(items: readonly T[], limit: number): T[] {
  const share = Math.min(1, limit / items.length);
  return items.filter((_, place) => Math.floor(place * share) > Math.floor((place - 1) * share));
}

/** A deployed site under check. It reads with the reader's own code, only by GET, and only from the site's origin. */
export class Deployment {
  readonly faults = new Faults();
  readonly location: string;
  readonly #source: WebSource;
  // The user typed this address, so it may be a private one.
  readonly #client = new HttpClient(ANY_ADDRESS);

  constructor(url: string) {
    this.#source = deployedSource(url);
    this.location = this.#source.location;
  }

  async read(path: string, from: "site" | "host" = "site"): Promise<Reading> {
    if (!isSitePath(path)) return { fault: "damaged_file", detail: "it is not a path within the site" };
    try {
      const file = await this.#source.use((files) => (from === "site" ? files.read(path) : files.readOnHost(path)));
      return file ?? { fault: "missing_file" };
    } catch (error) {
      return this.#readingOf(error, path);
    }
  }

  /** The text of a file that the site must have. Its fault is noted. */
  async require(path: string): Promise<string | undefined> {
    const reading = await this.read(path);
    this.note(path, reading);
    return reading.text;
  }

  async requireJson<T>(path: string, shape: z.ZodType<T>): Promise<T | undefined> {
    const text = await this.require(path);
    return text === undefined ? undefined : this.parse(path, text, shape);
  }

  parse<T>(path: string, text: string, shape: z.ZodType<T>): T | undefined {
    try {
      return parseFile(text, path, shape);
    } catch (error) {
      this.note(path, this.#readingOf(error, path));
      return undefined;
    }
  }

  note(path: string, reading: Reading): void {
    if (reading.fault) this.faults.add(reading.fault, path, reading.detail);
  }

  /** The host's answer as it came, for what a reader never looks at: pages, media and headers. */
  async get(path: string, maxBytes = MAX_FILE_BYTES): Promise<HttpAnswer | undefined> {
    if (!isSitePath(path)) return undefined;
    const url = new URL(this.location + linkTo(path));
    const request = { method: "GET", url, headers: {}, maxBytes, timeoutMs: REQUEST_TIMEOUT_MS } as const;
    const answer = await this.#client.request(request);
    if (answer.kind === "answered") return answer;
    this.faults.add("unreachable", path, mention(answer.reason));
    return undefined;
  }

  /** Visits a few items at a time. */
  async each<T>(items: readonly T[], visit: (item: T) => Promise<unknown>): Promise<void> {
    const queue = items.values();
    const work = async (): Promise<void> => {
      for (const item of queue) if (this.faults.count("unreachable") < MAX_UNANSWERED) await visit(item);
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }

  async close(): Promise<void> {
    await Promise.all([this.#source.close(), this.#client.close()]);
  }

  #readingOf(error: unknown, path: string): Reading {
    if (!(error instanceof Failure)) throw error;
    const { code = "", message = "" } = error.problems[0] ?? {};
    const fault = KIND_OF[code] ?? "unreachable";
    if (fault === "fallback_page" || fault === "file_too_large") return { fault };
    // The reader's message begins with the file, which the report names itself.
    const reason = message.replace(`The site's ${path} is damaged: `, "").replace(/^https?:\S+ (?:redirects )?/, "");
    return { fault, detail: shorten(reason.replace(/(?:, and redirects are not followed)?\.$/, ""), 200) };
  }
}
