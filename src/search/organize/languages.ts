import { pageKey } from "../../format/paths.ts";
import { primaryLanguage } from "../analysis/languages.ts";
import { foldersOf, type PageFacts } from "./folders.ts";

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
  languageOf(page: PageFacts): string;
}

const LANGUAGE_TAG = /^[a-z]{2}(?:[-_][a-z\d]{2,4})?$/i;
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

/** A folder holds a language if it is named for one, and its pages declare it or mirror the site's other pages. */
function languageFolders(pages: readonly PageFacts[], siteLanguage: string): Map<string, string> {
  const keys = new Set(pages.map(({ url }) => pageKey(url ?? "")));
  const named = foldersOf(pages, (name) => LANGUAGE_TAG.test(name));
  const folders = new Map<string, string>();
  for (const { parent, name, prefix, members } of named) {
    const primary = primaryLanguage(name);
    const isDeclared = members.some(({ language }) => primaryLanguage(language) === primary);
    const originals = named
      .filter((other) => other.parent === parent && other.name !== name)
      .filter((other) => primaryLanguage(other.name) === primaryLanguage(siteLanguage))
      .map((other) => other.prefix);
    const mirrored = members.filter(({ url }) =>
      [parent, ...originals].some((original) => keys.has(pageKey(original + url?.slice(prefix.length)))),
    );
    const isMirror = COMMON_LANGUAGES.has(primary) && mirrored.length >= Math.max(2, members.length / 2);
    if (isDeclared || isMirror) folders.set(prefix, normalizeTag(name));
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
  return { main, all: [main, ...tags.filter((tag) => tag !== main)].map(summaryOf), languageOf };
}
