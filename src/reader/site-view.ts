import type { Json, JsonObject } from "../core/json.ts";
import { Failure } from "../core/problem.ts";
import { nearest, suggest } from "../core/suggest.ts";
import { mention } from "../core/text.ts";
import { type Action, readPublishedAction } from "../format/action.ts";
import { MAX_ACTIONS } from "../format/limits.ts";
import * as paths from "../format/paths.ts";
import * as shapes from "../format/shapes.ts";
import { type Hit, SearchIndex } from "../search/index.ts";
import { pageKey, parsePageAddress, searchable } from "./pages.ts";
import { memoize, readJson, readOptionalJson } from "./published.ts";
import type { SiteFiles } from "./source.ts";

export interface SiteActions {
  readonly actions: readonly Action[];
  /** Why each of the others cannot be used. */
  readonly unusable: readonly string[];
}

const NO_CONTENT: shapes.ContentIndex = { site: {}, collections: [], data: [] };

const pagesByKey = memoize((records: readonly shapes.SearchRecord[]) => {
  const safe = records.filter(({ url }) => paths.isSitePath(url));
  return new Map([
    ...safe.map((record) => [pageKey(record.url), record] as const),
    ...safe.map((record) => [record.url, record] as const),
  ]);
});

const indexFor = memoize((records: readonly shapes.SearchRecord[]) =>
  memoize(
    ({ site }: shapes.ContentIndex) =>
      new SearchIndex(
        records.map((record) => searchable(record, site.description)),
        site.lang ?? "en",
      ),
  ),
);

const actionsOf = memoize((items: readonly Json[]): SiteActions => {
  const actions = new Map<string, Action>();
  const unusable = items.length > MAX_ACTIONS ? [`All after the first ${MAX_ACTIONS}.`] : [];
  for (const action of items.slice(0, MAX_ACTIONS).map(readPublishedAction)) {
    if (typeof action === "string") unusable.push(action);
    else if (actions.has(action.name)) unusable.push(`${mention(action.name)}: a second action has this name.`);
    else actions.set(action.name, action);
  }
  return { actions: [...actions.values()], unusable };
});

/** Answers questions about a published site. */
export class SiteView {
  readonly #files: SiteFiles;
  readonly #location: string;

  constructor(files: SiteFiles, location: string) {
    this.#files = files;
    this.#location = location;
  }

  async content(): Promise<shapes.ContentIndex> {
    const content = await readOptionalJson(this.#files, paths.CONTENT_PATH, shapes.contentFile);
    // Early versions of Mira publish none. The page list tells such a site from no site at all.
    if (!content) await this.pages();
    return content ?? NO_CONTENT;
  }

  async pages(): Promise<readonly shapes.SearchRecord[]> {
    const records = await readJson(this.#files, paths.SEARCH_PATH, shapes.searchFile);
    if (records) return records;
    const message = `${this.#location} has no ${paths.SEARCH_PATH}.`;
    throw new Failure({ code: "not_a_site", message, hint: await this.#files.adviceOnMissing(paths.SEARCH_PATH) });
  }

  async search(query: string, limit: number): Promise<Hit[]> {
    const [records, content] = await Promise.all([this.pages(), this.content()]);
    return indexFor(records)(content).search(query, limit);
  }

  /** The page that an agent means, and the section that its address names. */
  async findPage(given: string): Promise<{ url: string; section?: string }> {
    const [records, { site, redirects = {} }] = await Promise.all([this.pages(), this.content()]);
    const address = parsePageAddress(
      given,
      [site.url ?? "", this.#location].filter((url) => /^https?:/.test(url)),
    );
    const byKey = pagesByKey(records);
    const page = address.paths.map((path) => byKey.get(path) ?? byKey.get(pageKey(path))).find(Boolean);
    if (page) return { url: page.url, section: page.url === given ? undefined : address.section };

    const keys = address.paths.map(pageKey);
    const [, target] = Object.entries(redirects).find(([from]) => keys.includes(pageKey(from))) ?? [];
    if (target)
      throw new Failure({
        code: "moved_page",
        message: `${mention(given)} only redirects to ${mention(target)}.`,
        hint: "Read that instead.",
      });
    const near = nearest(
      address.paths.at(-1) ?? given,
      records.map(({ url }) => url),
      3,
    ).map(mention);
    const hint = near.length > 0 ? `The nearest are ${near.join(", ")}. Or use search.` : "The site has no pages.";
    throw new Failure({ code: "unknown_page", message: `There is no page ${mention(given)}.`, hint });
  }

  async copyOf(pageUrl: string): Promise<string> {
    const file = await this.#files.read(paths.copyPath(pageUrl));
    if (file) return file.text;
    const hint =
      "The site may set agents.twins to false, or its host may not serve .md files. search still gives snippets.";
    throw new Failure({ code: "no_copy", message: `The page ${mention(pageUrl)} has no Markdown copy.`, hint });
  }

  async entries(name: string): Promise<readonly JsonObject[]> {
    await this.#checkListed("collection", name, "collections");
    return this.#required(await readJson(this.#files, paths.collectionPath(name), shapes.collectionFile), name);
  }

  async data(name: string): Promise<Json> {
    // A file called opening-hours.yaml is published as opening_hours.
    const published = (await this.content()).data.some((item) => item.name === name) ? name : name.replaceAll("-", "_");
    await this.#checkListed("data file", published, "data");
    return this.#required(await readJson(this.#files, paths.dataPath(published), shapes.dataFile), name);
  }

  async media(): Promise<readonly JsonObject[]> {
    if ((await this.content()).media === null) return [];
    return (await readOptionalJson(this.#files, paths.MEDIA_PATH, shapes.mediaFile)) ?? [];
  }

  async actions(): Promise<SiteActions> {
    const content = await readOptionalJson(this.#files, paths.CONTENT_PATH, shapes.contentFile);
    if (content?.actions === null) return actionsOf([]);
    return actionsOf((await readOptionalJson(this.#files, paths.ACTIONS_PATH, shapes.actionsFile))?.actions ?? []);
  }

  async #checkListed(noun: string, name: string, list: "collections" | "data"): Promise<void> {
    const names = (await this.content())[list].map((item) => item.name).filter(paths.isContentName);
    if (names.includes(name)) return;
    throw new Failure({
      code: "unknown_name",
      message: `The site has no ${noun} ${mention(name)}.`,
      hint: suggest(name, names),
    });
  }

  #required<T>(value: T | undefined, name: string): T {
    if (value !== undefined) return value;
    const message = `The site lists ${mention(name)}, but its file is missing.`;
    throw new Failure({ code: "missing_file", message, hint: "A deploy may be under way. Try again in a minute." });
  }
}
