import { byParent, type Folder, foldersOf, type PageFacts } from "./folders.ts";
import { hasText, isRevision, type PagePair, sampleOf } from "./resemblance.ts";

export type VersionSummary = {
  readonly version: string;
  readonly prefix: string;
  readonly pages: number;
  readonly current?: true;
};

export interface SiteVersions {
  /** The current ones first. */
  readonly all: readonly VersionSummary[];
  /** The pages of the versions that are not current, each with its version's name. */
  readonly oldPages: ReadonlyMap<PageFacts, string>;
}

/** As the config's `version`, this says that no folder is a version. */
export const ALL_VERSIONS = "all";

/** The names that sites give their current version, the surest first. */
const CURRENT_NAMES = ["stable", "current", "latest"];
const BRANCH_NAME = /^(?:next|dev|devel|main|master|nightly|unstable|beta|canary)$/i;
const PRERELEASE = /(?<=\d)(?:[-.]?(?:alpha|beta|rc|dev|pre|preview|snapshot)[-.\d]*|[ab]\d+)$/i;
const NUMBERED_NAME = /^(?:(?:v|version-?)\d+|\d{1,3}[._-](?:\d+|x)|\d{4}\.\d+)(?:[._-](?:\d+|x))*$/i;
/** A plain number may be a chapter or a week, so it counts only beside a clearer name. */
const PLAIN_NUMBER = /^\d{1,3}$/;
/** The name of a version whose pages lie directly in the folder that holds the other versions. */
const UNVERSIONED = "current";
/** A version is a stub if the usual one has over this many times its pages. */
const STUB_FACTOR = 4;

function isNumbered(name: string): boolean {
  return NUMBERED_NAME.test(name.replace(PRERELEASE, ""));
}

function isUpcoming(name: string): boolean {
  return BRANCH_NAME.test(name) || PRERELEASE.test(name);
}

function isVersionName(name: string): boolean {
  return isNumbered(name) || CURRENT_NAMES.includes(name) || BRANCH_NAME.test(name);
}

/** Whether a name can hardly mean anything but a version. `1.2` may be a lesson, and `main` a course. */
function isClearName({ name, parent, prefix }: Folder): boolean {
  return prefix !== parent && (CURRENT_NAMES.includes(name) || /^v|x$/i.test(name));
}

function pathIn({ prefix }: Folder, { url }: PageFacts): string {
  return url?.slice(prefix.length).replace(/(?<=^|\/)index\.html?$/, "") ?? "";
}

/** A title without what changes from version to version, as in "Install — Kettle 3.1.dev0". */
function steadyTitle({ title }: PageFacts, { name }: Folder): string {
  return title.replace(name, "").replace(/[^\s\d]{0,2}\d\S*|\P{L}/gu, "");
}

/** Counts the folder's pages that are versions of a page in the other, by a sample. */
function sharedCount(folder: Folder, other: Folder, inOther: ReadonlyMap<string, PageFacts>, isClear: boolean): number {
  const pairs = folder.members.flatMap((page): PagePair[] => {
    const twin = inOther.get(pathIn(folder, page));
    return twin ? [[page, twin]] : [];
  });
  const isShared = (pair: PagePair): boolean => {
    const [page, twin] = pair;
    // Folders of release notes have one page each, whose titles differ at most in a number.
    if (pathIn(folder, page) === "") return page.title === twin.title && isRevision(pair);
    const hasSameTitle = steadyTitle(page, folder) === steadyTitle(twin, other);
    if (!hasText(page)) return hasSameTitle;
    return (isClear && hasSameTitle) || isRevision(pair);
  };
  const sample = sampleOf(pairs);
  return (sample.filter(isShared).length * pairs.length) / Math.max(1, sample.length);
}

function pagesByPath(folder: Folder): Map<string, PageFacts> {
  return new Map(folder.members.map((page) => [pathIn(folder, page), page]));
}

/** Keeps the folders that are versions. Each is compared with the two before it and the two after, not with all. */
function versionsAmong(folders: readonly Folder[]): Folder[] {
  const isClear = folders.some(isClearName);
  const pages = folders.map(pagesByPath);
  const shared = folders.map((folder, at) => {
    const counts = [at - 2, at - 1, at + 1, at + 2].map((near) => {
      const [other, inOther] = [folders[near], pages[near]];
      return other && inOther ? sharedCount(folder, other, inOther, isClear) : 0;
    });
    return Math.max(...counts);
  });
  // A version may be far larger than the others, so one folder that is mostly shared vouches for them all.
  if (!folders.some(({ members }, at) => (shared[at] ?? 0) * 2 >= members.length)) return [];
  return folders.filter(({ name }, at) => (shared[at] ?? 0) > 0 || isNumbered(name));
}

function newestFirst(a: Folder, b: Folder): number {
  const numberOf = ({ name }: Folder): string => name.replace(/^\D+/, "").replace(/[_-]/g, ".");
  return numberOf(b).localeCompare(numberOf(a), "en", { numeric: true });
}

/** Whether the config's `version` means a folder, which it may give by name or by path. */
export function isNamedBy(configured: string | undefined, { version, prefix }: VersionSummary): boolean {
  return configured === version || `/${configured}/`.replace(/\/+/g, "/") === prefix;
}

function summaryOf({ name, prefix, members }: Folder): VersionSummary {
  return { version: name, prefix, pages: members.length };
}

function currentOf(versions: readonly Folder[]): Folder | undefined {
  const sizes = versions.map(({ members }) => members.length).sort((a, b) => a - b);
  const usualSize = sizes[Math.floor(sizes.length / 2)] ?? 0;
  // A page that announces a version, or that redirects to one, must not hide the manual.
  const whole = versions.filter(({ members }) => members.length * STUB_FACTOR >= usualSize);
  return (
    whole.find(({ parent, prefix }) => parent === prefix) ??
    CURRENT_NAMES.map((name) => whole.find((folder) => folder.name === name)).find(Boolean) ??
    whole.find(({ name }) => !isUpcoming(name)) ??
    whole[0]
  );
}

/** The pages beside the folders are a version too if they mirror one. A landing page alone does not make them so. */
function unversionedBeside(folders: readonly Folder[], parent: string, inParent: readonly PageFacts[]): Folder[] {
  const versioned = new Set(folders.flatMap(({ members }) => members));
  const members = inParent.filter((page) => !versioned.has(page) && page.url !== null);
  const rest = { parent, prefix: parent, name: UNVERSIONED, members };
  const inRest = pagesByPath(rest);
  const mirrorsRest = (folder: Folder): boolean =>
    sharedCount(folder, rest, inRest, isClearName(folder)) >= Math.max(2, folder.members.length / 2);
  return folders.some(mirrorsRest) ? [rest] : [];
}

/** Lists each set of folders that have one parent and are named like versions. */
function candidateSets(pages: readonly PageFacts[]): Folder[][] {
  const named = byParent(foldersOf(pages, (name) => isVersionName(name) || PLAIN_NUMBER.test(name)));
  const parents = foldersOf(pages, (name, parent) => named.has(`${parent}${name}/`));
  const pagesIn = new Map([["/", pages], ...parents.map(({ prefix, members }) => [prefix, members] as const)]);
  return [...named]
    .filter(([, folders]) => folders.some(({ name }) => isVersionName(name)))
    .map(([parent, folders]) => [
      ...unversionedBeside(folders, parent, pagesIn.get(parent) ?? []),
      ...folders.toSorted(newestFirst),
    ]);
}

/** Finds a site's versions, and which is current. `configured` names that one's folder. */
export function findVersions(pages: readonly PageFacts[], configured?: string): SiteVersions {
  const all: VersionSummary[] = [];
  const oldPages = new Map<PageFacts, string>();
  for (const candidates of configured === ALL_VERSIONS ? [] : candidateSets(pages)) {
    const chosen = candidates.find((folder) => isNamedBy(configured, summaryOf(folder)));
    const found = versionsAmong(candidates);
    // The config's word is enough, even if the versions have no page in common.
    const versions = chosen && !found.includes(chosen) ? candidates : found;
    if (versions.length < 2) continue;
    const current = chosen ?? currentOf(versions);
    for (const folder of versions) {
      all.push({ ...summaryOf(folder), current: folder === current || undefined });
      // The pages beside the versions may be the rest of the site, so they are always searched.
      if (folder === current || folder.prefix === folder.parent) continue;
      for (const page of folder.members) oldPages.set(page, folder.name);
    }
  }
  return { all: all.sort((a, b) => Number(b.current ?? false) - Number(a.current ?? false)), oldPages };
}
