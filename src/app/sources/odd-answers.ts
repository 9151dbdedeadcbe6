import type { FetchAnswer, Fetcher } from "../../core/fetcher.ts";
import { Failure } from "../../core/problem.ts";
import { ACTIONS_PATH, CONTENT_PATH, LLMS_FULL_PATH, LLMS_PATH, SEARCH_PATH } from "../../format/paths.ts";
import { FRESH_MS } from "../../reader/files/file-cache.ts";
import { HostError } from "../../reader/files/web-source.ts";
import type { SiteFile, SiteFiles } from "../../reader/source.ts";

/** The files that are asked for without knowing that they exist, each with a mark that a real one has. */
const MARKS = new Map([
  [CONTENT_PATH, /"(?:site|collections)"\s*:/],
  [SEARCH_PATH, /^\s*\[\s*\{/],
  [ACTIONS_PATH, /"actions"\s*:|^\s*\[/],
  [LLMS_PATH, /^#+ |\]\(/m],
  [LLMS_FULL_PATH, /^#+ |\]\(/m],
]);
/** No site has this file, so the answer shows what its host says of a missing one. */
const NO_SUCH_PATH = "/_mira/no-such-file.json";
/** These ask for a sign-in or a wait, and say nothing of the file. So do the statuses above 500. */
const NEVER_MISSING = [401, 407, 408, 429];
const PROBE_LIMITS = { maxBytes: 64 * 1024, timeoutMs: 3000 };

/** Some hosts answer for a missing file with an error other than 404, or with 200 and a notice. This tells when. */
export class OddAnswers {
  readonly #address: string;
  readonly #fetcher: Fetcher;
  /** Once a site has shown its agent files, an odd answer is a fault. */
  #publishes = false;
  #probe: { readonly status: Promise<number | undefined>; readonly askedAt: number } | undefined;

  constructor(address: string, fetcher: Fetcher) {
    this.#address = address;
    this.#fetcher = fetcher;
  }

  /** Reads a file. An answer that the host gives for any missing file is a `fallback_page`, as a web page would be. */
  async read(files: SiteFiles, path: string): Promise<SiteFile | undefined> {
    const mark = MARKS.get(path);
    if (!mark || this.#publishes) return files.read(path);
    const file = await files.read(path).catch(async (error) => {
      const mayBeMissing = error instanceof HostError && error.status <= 500 && !NEVER_MISSING.includes(error.status);
      throw mayBeMissing && error.status === (await this.#statusIfMissing()) ? this.#missing(path) : error;
    });
    if (!file) return undefined;
    if (mark.test(file.text)) this.#publishes ||= path === CONTENT_PATH;
    else if ((await this.#statusIfMissing()) === 200) throw this.#missing(path);
    return file;
  }

  #missing(path: string): Failure {
    return new Failure({
      code: "fallback_page",
      message: `${this.#address}${path} is missing: the host answers as it does for any unknown address.`,
      hint: "Check that the address is the site's root, and that the whole build is deployed.",
    });
  }

  /** The status with which the host answers for a missing file, unless it is down or answers with a web page. */
  #statusIfMissing(): Promise<number | undefined> {
    if (!this.#probe || Date.now() - this.#probe.askedAt > FRESH_MS)
      this.#probe = { status: this.#askForMissingFile(), askedAt: Date.now() };
    return this.#probe.status;
  }

  async #askForMissingFile(): Promise<number | undefined> {
    const answer = await this.#ask(this.#address + NO_SUCH_PATH);
    if (answer?.status === 200 && /html/.test(answer.headers["content-type"] ?? "")) return undefined;
    if (answer?.status !== 500) return answer?.status;
    // A host that is down answers 500 for every address.
    const robots = await this.#ask(new URL("/robots.txt", this.#address).href);
    return robots && robots.status < 500 ? answer.status : undefined;
  }

  async #ask(address: string): Promise<FetchAnswer | undefined> {
    const result = await this.#fetcher.request({ method: "GET", url: new URL(address), headers: {}, ...PROBE_LIMITS });
    return result.kind === "answered" ? result : undefined;
  }
}
