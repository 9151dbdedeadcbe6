import { isBotChallenge } from "../../core/bot-challenge.ts";
import type { FetchAnswer, Fetcher } from "../../core/fetcher.ts";
import { Failure } from "../../core/problem.ts";
import type { ProblemCode } from "../../core/problem-codes.ts";
import { mention, shorten } from "../../core/text.ts";
import { addressFault } from "../../format/address.ts";
import { MAX_FILE_BYTES, REQUEST_TIMEOUT_MS } from "../../format/limits.ts";
import { ACTIONS_PATH, CONTENT_PATH, LLMS_PATH, linkTo } from "../../format/paths.ts";
import { CACHE_SIZE, decodeFile, type FileSource, type SiteFile, type SiteFiles, tooLarge } from "../source.ts";
import { FileCache, FRESH_MS, type HostAnswer } from "./file-cache.ts";
import { getWithRetries } from "./retry.ts";

const WATCH_INTERVAL_MS = 1000;
/** Polling stops after this long without use, so that an open session does not poll someone else's host for ever. */
const IDLE_MS = 10 * 60_000;
/** S3 answers 403 for a missing file. */
const NOT_FOUND_STATUSES = [403, 404, 410];

interface Fetched extends HostAnswer {
  readonly etag: string | undefined;
  readonly status: number;
}

/** A host's answer with an error's status. */
export class HostError extends Failure {
  readonly status: number;

  constructor(url: URL, status: number) {
    const hint =
      status === 401
        ? "It is behind a sign-in. Its user can give a credential with --header, or renew the one given."
        : "Try again later.";
    super({ code: "host_error", message: `${url} answered HTTP ${status}.`, hint });
    this.status = status;
  }
}

function redirectFailure(url: URL, path: string, { headers }: FetchAnswer): Failure {
  const target =
    headers.location && URL.canParse(headers.location, url.href) ? new URL(headers.location, url).href : undefined;
  const ending = new URL(linkTo(path), url).pathname;
  const hint = target?.endsWith(ending)
    ? `If you trust that address, use it instead: --url ${shorten(target.slice(0, -ending.length), 300)}/`
    : "Check the site's address, and that it needs no sign-in.";
  const message = `${url} redirects${target ? ` to ${mention(target)}` : ""}, and redirects are not followed.`;
  // Many sites redirect every path into a language's folder, which says nothing of whether they have the file.
  const hasMoved = target?.endsWith(ending) && !target.startsWith(`${url.origin}/`);
  return new Failure({ code: hasMoved ? "redirect" : "redirect_elsewhere", message, hint });
}

/** Whether the host answered with a web page, which no published file is. */
export function isFallbackPage({ headers, body }: Pick<FetchAnswer, "headers" | "body">): boolean {
  const start = new TextDecoder().decode(body.subarray(0, 1000)).trimStart();
  if (/^(?:<!--[^>]*>\s*)*<(?:!doctype html|html|head|title|body|meta|script)[\s>]/i.test(start)) return true;
  // Some servers call everything HTML, so a file that begins as JSON or Markdown does is still read.
  const beginsAsFile = /^(?:[[{]|---|#+ |> )/.test(start);
  return /^(?:text\/html|application\/xhtml)/i.test(headers["content-type"] ?? "") && !beginsAsFile;
}

/** Checks the address that a user gave, and returns the site's root with no final slash. A page stands for its folder. */
export function siteRootOf(address: string): string {
  const fault = addressFault(address) ?? (/[?#]/.test(address) ? "holds a query or a fragment" : undefined);
  if (fault) {
    const hint = "Give the site's address, such as https://example.com/docs/.";
    throw new Failure({ code: "invalid_url", message: `${mention(address)} ${fault}.`, hint });
  }
  const { origin, pathname } = new URL(address);
  return origin + pathname.replace(/\/+(?:llms(?:-full)?\.txt|[^/]+\.(?:html?|php|aspx?|pdf))?$/i, "");
}

/** Reads a deployed site's files over HTTP. It caches each for a short time, and then revalidates it. */
export class WebSource implements FileSource {
  readonly location: string;
  readonly #fetcher: Fetcher;
  /** Its keys are whole addresses. */
  readonly #cache = new FileCache<Fetched>(CACHE_SIZE);
  readonly #inFlight = new Map<string, Promise<SiteFile | undefined>>();
  #isClosed = false;
  #lastUsed = Date.now();

  constructor(address: string, fetcher: Fetcher) {
    this.#fetcher = fetcher;
    this.location = siteRootOf(address);
  }

  use<T>(answer: (files: SiteFiles) => Promise<T>): Promise<T> {
    return answer({
      notes: [],
      adviceOnMissing: (path) => this.#adviceOnMissing(path),
      read: (path) => this.#read(path),
      readAfresh: (path) => this.#download(new URL(this.location + linkTo(path)), path, undefined),
      readOnHost: (path) => this.#read(path, new URL(this.location).origin),
    });
  }

  watchActions(listener: () => void): () => void {
    let checkedAt = Date.now();
    const timer = setInterval(() => {
      const isIdle = Date.now() - this.#lastUsed > IDLE_MS;
      const isCacheFresh = Date.now() - checkedAt <= FRESH_MS + 1000;
      if (isIdle || isCacheFresh) return;
      checkedAt = Date.now();
      listener();
    }, WATCH_INTERVAL_MS);
    // On Node, the timer must not keep the process alive. Other runtimes have no `unref`.
    timer.unref?.();
    return () => clearInterval(timer);
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.#fetcher.close();
  }

  async #adviceOnMissing(path: string): Promise<string> {
    const llms = await this.#read(LLMS_PATH).catch(() => undefined);
    const hiding = "folders that start with _, as Jekyll does on GitHub Pages: deploy the build's .nojekyll file too.";
    if (llms?.text.includes("/_mira/")) return `Its llms.txt names that folder, so the host probably hides ${hiding}`;
    const status = this.#cache.last(this.location + path)?.status;
    const cause = status === 403 ? "The host answered 403, so it may be private or behind a firewall. " : "";
    return `${cause}It has no llms.txt either. Its owner can run \`foyer index <built folder>\` and deploy again. Check that this is the site's root, with any base path. A host may also hide ${hiding}`;
  }

  async #read(path: string, root = this.location): Promise<SiteFile | undefined> {
    // The watcher polls these two files by itself, so reading them does not count as use.
    if (path !== ACTIONS_PATH && path !== CONTENT_PATH) this.#lastUsed = Date.now();
    const url = new URL(root + linkTo(path));
    const fresh = this.#cache.fresh(url.href);
    return fresh ? fresh.file : this.#download(url, path, this.#cache.last(url.href));
  }

  /** Calls that want the same file at once share one request. With a `cached` answer, it is a conditional one. */
  #download(url: URL, path: string, cached: Fetched | undefined): Promise<SiteFile | undefined> {
    const downloading =
      this.#inFlight.get(url.href) ??
      this.#fetch(url, path, cached)
        .then((fetched) => this.#cache.store(url.href, fetched))
        .finally(() => this.#inFlight.delete(url.href));
    this.#inFlight.set(url.href, downloading);
    return downloading;
  }

  async #fetch(url: URL, path: string, cached: Fetched | undefined): Promise<Fetched> {
    const request = {
      url,
      headers: { "accept-encoding": "gzip, br", ...(cached?.etag && { "if-none-match": cached.etag }) },
      maxBytes: MAX_FILE_BYTES,
      timeoutMs: REQUEST_TIMEOUT_MS,
    };
    const failure = (code: ProblemCode, message: string, hint: string): Failure =>
      new Failure({ code, message: `${url} ${message}`, hint });
    const answer = await getWithRetries(this.#fetcher, request, () => this.#isClosed);
    if (answer.kind !== "answered")
      throw failure("unreachable", `could not be read: ${answer.reason}.`, "Check the address, or try again.");
    const { status, headers, body, cut } = answer;
    if (status === 304 && cached) return cached;
    // A firewall that challenges every request hides the pages too, and a crawl then names it.
    if (NOT_FOUND_STATUSES.includes(status) || (status >= 400 && isBotChallenge(answer)))
      return { file: undefined, etag: undefined, status };
    if (status >= 300 && status < 400) throw redirectFailure(url, path, answer);
    if (status >= 400) throw new HostError(url, status);
    if (cut === "too_large") throw tooLarge(url.href);
    if (cut)
      throw failure(
        "unreachable",
        cut === "timeout" ? "did not arrive within 20 seconds." : "arrived incomplete.",
        "Try again later.",
      );
    if (isFallbackPage(answer)) {
      const message = "is missing: the host returned its fallback page, which is HTML.";
      throw failure(
        "fallback_page",
        message,
        "Check that the address is the site's root, and that the whole build is deployed.",
      );
    }
    return { file: decodeFile(body, url.href), etag: headers.etag, status };
  }
}
