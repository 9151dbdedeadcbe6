import { createHash } from "node:crypto";
import { Failure } from "../core/problem.ts";
import { SAMPLE_SIZE, type Sample, surveySamples } from "../publisher/sources/html-folder/survey.ts";
import { type Area, keyOf } from "./area.ts";
import type { CrawlCache, CrawlState } from "./cache.ts";
import { PageConverter, type Survey } from "./convert.ts";
import { type CrawlRecord, noPage } from "./record.ts";
import * as refusals from "./refusals.ts";
import { Resources } from "./resources.ts";
import type { Visit, VisitOptions, Visitor } from "./visitor.ts";

/** After this long a page is converted again even if it is unchanged, since its stylesheets may not be. */
const MAX_CONVERSION_AGE_MS = 7 * 24 * 60 * 60_000;
/** With these, the last good copy is better than none. */
const PASSING_FAULTS: readonly (string | undefined)[] = ["unreachable", "host_error"];

function conditionsFor({ etag, lastModified }: CrawlRecord): Record<string, string> {
  if (etag) return { "if-none-match": etag };
  return lastModified ? { "if-modified-since": lastModified } : {};
}

/** Holds what is known of each address of a site, in memory and in the cache, and brings it up to date on request. */
export class Pages {
  /** By the key of their address. */
  readonly records = new Map<string, CrawlRecord>();
  /** It changes whenever an outcome does. */
  version = 0;
  state: CrawlState;
  readonly #area: Area;
  readonly #visitor: Visitor;
  readonly #cache: CrawlCache;
  readonly #converter: PageConverter;
  readonly #inFlight = new Map<string, Promise<CrawlRecord>>();
  /** The first pages, which are converted again once they have shown what the site's template is. */
  readonly #sampled = new Map<string, { visit: Visit; sample: Sample }>();
  #surveying: Promise<void> = Promise.resolve();
  #surveyedSamples = 0;

  constructor(area: Area, visitor: Visitor, cache: CrawlCache, state: CrawlState) {
    this.#area = area;
    this.#visitor = visitor;
    this.#cache = cache;
    this.state = state;
    this.#converter = new PageConverter(area, new Resources(area, visitor));
  }

  /** Returns an address's record. The host is asked, unless that was done at the time `since` or later. */
  async load(url: URL, since: number, options: VisitOptions = {}): Promise<CrawlRecord> {
    const key = keyOf(url);
    const known = this.records.get(key) ?? (await this.#cache.readRecord(key));
    const hasFailed = known?.outcome.kind === "no_page" && PASSING_FAULTS.includes(known.outcome.problem.code);
    if (known && known.checkedAt >= since && !hasFailed) {
      if (!this.records.has(key)) this.remember(known);
      return known;
    }
    const loading =
      this.#inFlight.get(key) ?? this.#fetch(url, known, options).finally(() => this.#inFlight.delete(key));
    this.#inFlight.set(key, loading);
    return loading;
  }

  /** Keeps a record in memory. */
  remember(record: CrawlRecord): void {
    const key = keyOf(new URL(record.address));
    if (this.records.get(key)?.outcome !== record.outcome) this.version++;
    this.records.set(key, record);
  }

  async forget(key: string): Promise<void> {
    this.version++;
    this.records.delete(key);
    await this.#cache.removeRecord(key);
  }

  async changeState(change: Partial<CrawlState>): Promise<void> {
    this.state = { ...this.state, ...change };
    await this.#cache.writeState(this.state);
  }

  /** Works out the site's template from the pages sampled so far, if they say more than the last survey did. */
  survey(): Promise<void> {
    this.#surveying = this.#surveying.then(async () => {
      const sampled = [...this.#sampled.values()];
      // An earlier crawl's survey stands until as many pages have changed as it saw.
      if (sampled.length <= this.#surveyedSamples || sampled.length < (this.state.surveyed ?? 0)) return;
      this.#surveyedSamples = sampled.length;
      const survey = this.#surveyOf(sampled.map(({ sample }) => sample));
      await this.changeState({ survey, surveyed: sampled.length });
      this.version++;
      for (const { visit } of sampled) {
        const isCurrent = this.records.get(keyOf(visit.url))?.hash === hashOf(visit);
        if (isCurrent) await this.#store(await this.#convert(visit));
      }
    });
    return this.#surveying;
  }

  #surveyOf(samples: readonly Sample[]): Survey {
    return surveySamples(samples, { url: this.#area.address });
  }

  async #fetch(url: URL, known: CrawlRecord | undefined, options: VisitOptions): Promise<CrawlRecord> {
    const now = Date.now();
    const reusable = known && now - known.convertedAt < MAX_CONVERSION_AGE_MS ? known : undefined;
    const blank = { address: url.href, checkedAt: now, convertedAt: now, links: [] };
    try {
      const visit = await this.#visitor.visit(url, { ...options, conditions: reusable && conditionsFor(reusable) });
      const isElsewhere = keyOf(visit.url) !== keyOf(url);
      const isUnchanged =
        visit.answer.status === 304 || (visit.answer.status === 200 && hashOf(visit) === reusable?.hash);
      if (reusable && isUnchanged && !isElsewhere) return await this.#store({ ...reusable, checkedAt: now });
      const moved = { ...blank, outcome: { kind: "redirect", target: visit.url.href } } as const;
      if (isElsewhere && isUnchanged) return await this.#store(moved);

      const refusal = refusals.forAnswer(visit.url, visit.answer);
      if (refusal) throw refusal;
      const record = await this.#store(await this.#convert(visit));
      if (this.#sampled.size === SAMPLE_SIZE) await this.survey();
      return isElsewhere ? await this.#store(moved) : (this.records.get(keyOf(url)) ?? record);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const keepsLastCopy = known?.outcome.kind === "page" && PASSING_FAULTS.includes(error.problems[0]?.code);
      return this.#store(keepsLastCopy ? known : { ...blank, outcome: noPage(error) });
    }
  }

  async #convert(visit: Visit): Promise<CrawlRecord> {
    const { url, answer } = visit;
    const surveyWith = (own: Sample | undefined): Survey => this.state.survey ?? this.#surveyOf(own ? [own] : []);
    const { links, outcome, sample } = await this.#converter.convert(visit, surveyWith);
    if (sample && this.#sampled.size < SAMPLE_SIZE) this.#sampled.set(keyOf(url), { visit, sample });
    const now = Date.now();
    const { etag, "last-modified": lastModified } = answer.headers;
    return {
      address: url.href,
      checkedAt: now,
      convertedAt: now,
      etag,
      lastModified,
      hash: hashOf(visit),
      links,
      outcome,
    };
  }

  async #store(record: CrawlRecord): Promise<CrawlRecord> {
    this.remember(record);
    await this.#cache.writeRecord(keyOf(new URL(record.address)), record);
    return record;
  }
}

function hashOf({ answer }: Visit): string {
  return createHash("sha256").update(answer.body).digest("base64url");
}
