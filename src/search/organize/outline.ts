import { compareText } from "../../core/json.ts";
import { foldersOf, type PageFacts } from "./folders.ts";
import { findLanguages, isInLanguage, type LanguageSummary, type SiteLanguages } from "./languages.ts";
import { findVersions, type SiteVersions, type VersionSummary } from "./versions.ts";

/** The config's `foyer.search`. */
export interface SearchOptions {
  readonly language?: string;
  readonly version?: string;
  /** Factors for the scores of pages, by how their URLs begin. */
  readonly weights?: Readonly<Record<string, number>>;
}

/** What content.json and site_info say of how a site is arranged. */
export type OutlineSummary = {
  readonly languages: readonly LanguageSummary[];
  readonly versions?: readonly VersionSummary[];
  /** The largest folders of the main language and the current version. */
  readonly folders: readonly { readonly prefix: string; readonly pages: number }[];
};

/** A language or a version that a search covers only if it is asked to. */
export interface SetAside {
  readonly kind: "language" | "version";
  /** The language's tag, or the path of the version's folder. */
  readonly name: string;
  readonly pages: number;
}

const MAX_LISTED = 40;

/** A site's languages and versions, found from its pages' URLs, titles and language tags. */
export class Outline {
  readonly languages: SiteLanguages;
  readonly versions: SiteVersions;
  readonly #pages: readonly PageFacts[];
  /** The paths of the folders that stand for a language or a version. */
  readonly #editions: ReadonlySet<string>;

  constructor(pages: readonly PageFacts[], siteLanguage: string, options: SearchOptions = {}) {
    this.#pages = pages;
    this.languages = findLanguages(pages, siteLanguage, options.language);
    this.versions = findVersions(pages, options.version);
    this.#editions = new Set([...this.languages.folders, ...this.versions.all.map(({ prefix }) => prefix)]);
  }

  /** Whether a page is in the main language, and in no old version. */
  isMain(page: PageFacts): boolean {
    return isInLanguage(this.languages.languageOf(page), this.languages.main) && !this.versions.oldPages.has(page);
  }

  /** The first folder on a page's path that stands for no language or version, or else the last that does. */
  topFolderOf(url: string): string {
    let prefix = "/";
    for (const name of url.split("/").slice(1, url.endsWith("/") ? -2 : -1)) {
      prefix += `${name}/`;
      if (!this.#editions.has(prefix)) break;
    }
    return prefix;
  }

  setAside(): SetAside[] {
    const { languages, versions } = this;
    const translations = languages.all.filter(
      ({ language, pages }) => pages > 0 && !isInLanguage(language, languages.main),
    );
    const old = versions.all.filter(({ current, version, prefix }) => !current && prefix.endsWith(`/${version}/`));
    return [
      ...translations.map(({ language, pages }): SetAside => ({ kind: "language", name: language, pages })),
      ...old.map(({ prefix, pages }): SetAside => ({ kind: "version", name: prefix, pages })),
    ];
  }

  summary(): OutlineSummary {
    const main = this.#pages.filter((page) => this.isMain(page));
    const tops = new Set(main.flatMap(({ url }) => (url ? this.topFolderOf(url) : [])));
    const folders = foldersOf(main, (name, parent) => tops.has(`${parent}${name}/`))
      .map(({ prefix, members }) => ({ prefix, pages: members.length }))
      .sort((a, b) => b.pages - a.pages || compareText(a.prefix, b.prefix));
    return {
      languages: this.languages.all.slice(0, MAX_LISTED * 2),
      versions: this.versions.all.length > 0 ? this.versions.all.slice(0, MAX_LISTED) : undefined,
      folders: folders.slice(0, MAX_LISTED),
    };
  }
}
