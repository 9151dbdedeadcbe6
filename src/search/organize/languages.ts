import { pageKey } from "../../format/paths.ts";
import { primaryLanguage } from "../analysis/languages.ts";
import { byParent, type Folder, foldersOf, type PageFacts } from "./folders.ts";
import { areTranslations, type PagePair } from "./resemblance.ts";

export type LanguageSummary = {
  readonly language: string;
  readonly pages: number;
  /** The folder that holds it, if one does. */
  readonly prefix?: string;
  readonly main?: true;
};

export interface SiteLanguages {
  readonly main: string;
  /** The main one first, and then the largest. */
  readonly all: readonly LanguageSummary[];
  /** The paths of the folders that hold a language. */
  readonly folders: readonly string[];
  languageOf(page: PageFacts): string;
}

/** A language, and perhaps its script and its region. */
const LANGUAGE_TAG = /^[a-z]{2,3}(?:[-_](?:hans|hant|latn|cyrl|arab))?(?:[-_](?:[a-z]{2}|\d{3}))?$/i;
/** A page's original is sought in this many folders of the site's language, such as /en/ and /en-us/. */
const MAX_ORIGINAL_FOLDERS = 3;
/** A folder is taken for one of these even if its pages do not declare it, since Markdown files rarely do. */
const COMMON_LANGUAGES = new Set(
  "ar bg ca cs da de el en es fa fi fr he hi hu id it ja ko nb nl no pl pt ro ru sk sr sv th tr uk vi zh".split(" "),
);
/** The site's declared language gives way if another has this many times its pages. */
const OUTNUMBERED_FACTOR = 4;

export function normalizeTag(tag: string): string {
  return tag.trim().toLowerCase().replaceAll("_", "-");
}

/** Whether a page in `language` is in the wanted one. Plain `en` counts as `en-gb`, and `en-us` does not. */
export function isInLanguage(language: string, wanted: string): boolean {
  return language === wanted || language === primaryLanguage(wanted);
}

/** Finds a tag among those that a site has, or else the first with the same primary language. */
export function findLanguage(tags: readonly string[], wanted: string): string | undefined {
  const tag = normalizeTag(wanted);
  return tags.includes(tag) ? tag : tags.find((known) => primaryLanguage(known) === primaryLanguage(tag));
}

/** Whether a folder that is named for a language holds it. `pairs` has those of its pages that mirror an original. */
function holdsLanguage({ name, members }: Folder, pairs: readonly PagePair[]): boolean {
  const primary = primaryLanguage(name);
  const declaring = members.filter(({ language }) => primaryLanguage(language) === primary).length;
  if (declaring * 2 >= members.length) return true;
  if (pairs.length < Math.max(2, members.length / 2)) return false;
  // Pages that are not yet translated often stand in the folder too, in the original's language.
  return declaring > 0 || (COMMON_LANGUAGES.has(primary) && areTranslations(pairs));
}

/** Maps the path of each folder that holds a language to its tag. */
function languageFolders(pages: readonly PageFacts[], siteLanguage: string): Map<string, string> {
  const byKey = new Map(pages.flatMap((page) => (page.url === null ? [] : [[pageKey(page.url), page] as const])));
  const folders = new Map<string, string>();
  for (const [parent, siblings] of byParent(foldersOf(pages, (name) => LANGUAGE_TAG.test(name)))) {
    const inSiteLanguage = siblings
      .filter(({ name }) => primaryLanguage(name) === primaryLanguage(siteLanguage))
      .slice(0, MAX_ORIGINAL_FOLDERS);
    for (const folder of siblings) {
      const places = [...inSiteLanguage.filter((other) => other !== folder).map(({ prefix }) => prefix), parent];
      const pairs = folder.members.flatMap((page): PagePair[] => {
        const path = page.url?.slice(folder.prefix.length);
        const original = places.map((place) => byKey.get(pageKey(place + path))).find(Boolean);
        return original ? [[page, original]] : [];
      });
      if (holdsLanguage(folder, pairs)) folders.set(folder.prefix, normalizeTag(folder.name));
    }
  }
  return folders;
}

/** Works out each page's language, and the site's main one. `configured` overrides the choice of that. */
export function findLanguages(pages: readonly PageFacts[], siteLanguage: string, configured?: string): SiteLanguages {
  const folders = languageFolders(pages, siteLanguage);
  const folderOf = ({ url }: PageFacts): string | undefined => {
    for (const { index } of folders.size > 0 ? (url ?? "").matchAll(/\//g) : []) {
      const prefix = url?.slice(0, index + 1) ?? "";
      if (folders.has(prefix)) return prefix;
    }
    return undefined;
  };
  const languageOf = (page: PageFacts): string => folders.get(folderOf(page) ?? "") ?? primaryLanguage(page.language);

  const found = new Map<string, { pages: number; prefixes: Set<string | undefined> }>();
  for (const page of pages) {
    const tally = found.get(languageOf(page)) ?? { pages: 0, prefixes: new Set() };
    if (page.url !== null) tally.pages++;
    tally.prefixes.add(folderOf(page));
    found.set(languageOf(page), tally);
  }
  const sizeOf = (tag: string | undefined): number => found.get(tag ?? "")?.pages ?? 0;
  const tags = [...found.keys()].sort().sort((a, b) => sizeOf(b) - sizeOf(a));
  const declared = findLanguage(tags, siteLanguage);
  const usual = declared && sizeOf(declared) * OUTNUMBERED_FACTOR >= sizeOf(tags[0]) ? declared : tags[0];
  const main = (configured && findLanguage(tags, configured)) || usual || primaryLanguage(siteLanguage);

  const summaryOf = (language: string): LanguageSummary => {
    const [prefix, ...others] = found.get(language)?.prefixes ?? [];
    const isMain = language === main || undefined;
    return { language, pages: sizeOf(language), prefix: others.length === 0 ? prefix : undefined, main: isMain };
  };
  const all = [main, ...tags.filter((tag) => tag !== main)].map(summaryOf);
  return { main, all, folders: [...folders.keys()], languageOf };
}
