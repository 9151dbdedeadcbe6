import { setTimeout as sleep } from "node:timers/promises";
import robotsParser from "robots-parser";
import { isBotChallenge } from "../core/bot-challenge.ts";
import { type FetchAnswer, type Fetcher, isTransient, requestedPauseMs } from "../core/fetcher.ts";
import { Failure } from "../core/problem.ts";
import { VERSION } from "../core/version.ts";
import { MAX_FILE_BYTES, REQUEST_TIMEOUT_MS } from "../format/limits.ts";
import type { Area } from "./area.ts";
import { Gate } from "./gate.ts";
import * as refusals from "./refusals.ts";

/** The name under which robots.txt can give Foyer rules of its own. */
const ROBOT_NAME = "Foyer";
const USER_AGENT = `${ROBOT_NAME}/${VERSION} (reads a site for one person's assistant)`;
export const MAX_REDIRECTS = 5;
/** The pause before each further attempt, unless the host names one. */
const PAUSES_MS = [500, 2000];
const MAX_ROBOTS_BYTES = 512 * 1024;

type Robots = ReturnType<typeof robotsParser.default>;
// The package's types declare a default export that its CommonJS module does not have.
const parseRobots = robotsParser as unknown as typeof robotsParser.default;

export interface VisitOptions {
  /** Whether a caller is waiting for it. */
  readonly isUrgent?: boolean;
  /** Headers that make the request conditional. */
  readonly conditions?: Readonly<Record<string, string>>;
  readonly maxBytes?: number;
  /** Whether a redirect may lead out of the path that the user gave. None may leave the origin. */
  readonly mayLeaveArea?: boolean;
}

export interface Visit {
  /** Where the redirects ended. */
  readonly url: URL;
  readonly answer: FetchAnswer;
}

/** Fetches from one site as a good visitor does. It obeys robots.txt and Retry-After, and asks no other origin. */
export class Visitor {
  readonly gate = new Gate();
  /** How many bytes it has received, after decompression. */
  received = 0;
  readonly #area: Area;
  readonly #fetcher: Fetcher;
  #robots: Promise<Robots> | undefined;

  constructor(area: Area, fetcher: Fetcher) {
    this.#area = area;
    this.#fetcher = fetcher;
  }

  /** Reads robots.txt, once until `forgetRobots`. If it fails, nothing may be fetched, and the next call tries again. */
  robots(): Promise<Robots> {
    this.#robots ??= this.#readRobots().catch((error) => {
      this.forgetRobots();
      throw error;
    });
    return this.#robots;
  }

  forgetRobots(): void {
    this.#robots = undefined;
  }

  async allows(url: URL): Promise<boolean> {
    return (await this.robots()).isAllowed(url.href, ROBOT_NAME) === true;
  }

  /** Returns the host's last answer, whatever its status. It throws a Failure if there is none to be had. */
  visit(url: URL, options: VisitOptions = {}): Promise<Visit> {
    return this.#follow(url, options, (next) => this.allows(next));
  }

  async #follow(start: URL, options: VisitOptions, allows: (url: URL) => Promise<boolean>): Promise<Visit> {
    const seen = new Set<string>();
    for (let url = start; ; ) {
      if (!(await allows(url))) throw refusals.disallowed(url);
      seen.add(url.href);
      const answer = await this.#request(url, options);
      const { location } = answer.headers;
      if (![301, 302, 303, 307, 308].includes(answer.status) || !location) return { url, answer };
      const next = this.#area.resolve(location, url.href);
      const isInReach = next && (options.mayLeaveArea || this.#area.holds(next));
      if (!isInReach) throw refusals.redirectAway(url, location);
      if (seen.has(next.href) || seen.size > MAX_REDIRECTS) throw refusals.endlessRedirect(start);
      url = next;
    }
  }

  async #request(
    url: URL,
    { isUrgent = false, conditions, maxBytes = MAX_FILE_BYTES }: VisitOptions,
  ): Promise<FetchAnswer> {
    const headers = {
      "user-agent": USER_AGENT,
      accept: "text/html, application/xhtml+xml, */*;q=0.8",
      "accept-encoding": "gzip, br",
      ...conditions,
    };
    for (let attempt = 0; ; attempt++) {
      const pauseMs = PAUSES_MS[attempt];
      const startedAt = Date.now();
      const result = await this.gate.pass(async () => {
        const got = await this.#fetcher.request({
          method: "GET",
          url,
          headers,
          maxBytes,
          timeoutMs: REQUEST_TIMEOUT_MS,
        });
        // A host that says it is busy means all of our requests, so the pause begins before the next can start.
        const isBusy = got.kind === "answered" && (got.status === 429 || got.status === 503);
        if (isBusy) this.gate.pause(requestedPauseMs(got) || (got.status === 429 ? (pauseMs ?? 0) : 0));
        return got;
      }, isUrgent);
      if (result.kind === "answered") this.received += result.body.length;
      // A request that hung has used its time, and a challenge would only come again.
      const isHopeless =
        result.kind === "answered" ? isBotChallenge(result) : Date.now() - startedAt >= REQUEST_TIMEOUT_MS;
      if (isTransient(result) && !isHopeless && pauseMs !== undefined) {
        await sleep(pauseMs);
        continue;
      }
      if (result.kind !== "answered") throw refusals.unreachable(url, result.reason);
      return result;
    }
  }

  /** As RFC 9309 says, a missing file allows everything, and one that the host fails to serve allows nothing. */
  async #readRobots(): Promise<Robots> {
    const url = new URL("/robots.txt", this.#area.origin);
    const options = { isUrgent: true, mayLeaveArea: true, maxBytes: MAX_ROBOTS_BYTES };
    const visit = await this.#follow(url, options, async () => true).catch((error) => {
      if (error instanceof Failure && error.problems[0]?.code !== "unreachable") return undefined;
      throw error;
    });
    const { answer } = visit ?? {};
    if (answer && isTransient(answer))
      throw refusals.forAnswer(url, answer) ?? refusals.unreachable(url, "it broke off");
    const robots = parseRobots(url.href, answer?.status === 200 ? new TextDecoder().decode(answer.body) : "");
    this.gate.delayMs = (robots.getCrawlDelay(ROBOT_NAME) ?? 0) * 1000;
    return robots;
  }
}
