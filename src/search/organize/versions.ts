import { type Folder, foldersOf, type PageFacts } from "./folders.ts";

export type VersionSummary = {
  readonly version: string;
  readonly prefix: string;
  readonly pages: number;
  readonly current?: true;
};

export interface SiteVersions {
  /** The current ones first. */
  readonly all: readonly VersionSummary[];
  /** The pages of the versions that are not current. */
  readonly oldPages: ReadonlySet<PageFacts>;
}

/** The names that sites give their current version, the surest first. */
const CURRENT_NAMES = ["stable", "current", "latest"];
const UPCOMING_NAME = /^(?:next|dev|devel|main|master|nightly|unstable|beta|canary)$|\d[-.]?(?:alpha|beta|rc|dev|pre)/i;
const NUMBERED_NAME =
  /^(?:(?:v|version-?)\d+|\d{1,3}[._-](?:\d+|x))(?:[._-](?:\d+|x))*(?:[-.]?(?:alpha|beta|rc|dev|pre)[.\d]*)?$/i;
/** A plain number may be a chapter or a week, so it counts only beside a clearer name. */
const PLAIN_NUMBER = /^\d{1,3}$/;
/** The name of a version whose pages lie directly in the folder that holds the other versions. */
const UNVERSIONED = "current";

function isVersionName(name: string): boolean {
  return NUMBERED_NAME.test(name) || CURRENT_NAMES.includes(name) || UPCOMING_NAME.test(name);
}

/** Identifies each page by what stays the same from one version to the next: its path in the folder, and its title. */
function identitiesIn({ name, prefix, members }: Folder): Set<string> {
  const identities = members.map(({ url, title }) => {
    const path = url?.slice(prefix.length) ?? "";
    // Folders of release notes differ only in the number that their one page has in its title.
    if (/^(?:index\.html?)?$/.test(path)) return ` ${title}`;
    return `${path} ${title.replace(name, "").replace(/\P{L}/gu, "")}`;
  });
  return new Set(identities);
}

function sharedCount(a: Folder, b: Folder): number {
  const known = identitiesIn(a);
  return [...identitiesIn(b)].filter((identity) => known.has(identity)).length;
}

/** Keeps the folders that share at least half of their pages with another. */
function mirrorsAmong(folders: readonly Folder[]): Folder[] {
  const identities = folders.map(identitiesIn);
  const uses = new Map<string, number>();
  for (const all of identities) for (const identity of all) uses.set(identity, (uses.get(identity) ?? 0) + 1);
  const shared = identities.map((all) => [...all].filter((identity) => (uses.get(identity) ?? 0) > 1).length);
  const isMostlyShared = (index: number): boolean => (shared[index] ?? 0) * 2 >= (identities[index]?.size ?? 0);
  // A version may be far larger than the others, so one folder that is mostly shared vouches for them all.
  if (!folders.some((_, index) => isMostlyShared(index))) return [];
  return folders.filter(({ name }, index) => (shared[index] ?? 0) > 0 || NUMBERED_NAME.test(name));
}

function newestFirst(a: Folder, b: Folder): number {
  const numberOf = ({ name }: Folder): string => name.replace(/^\D+/, "");
  return numberOf(b).localeCompare(numberOf(a), "en", { numeric: true });
}

function currentOf(versions: readonly Folder[], configured: string | undefined): Folder | undefined {
  const named = (name: string | undefined): Folder | undefined => versions.find((folder) => folder.name === name);
  const unversioned = versions.find(({ parent, prefix }) => parent === prefix);
  const released = versions.filter(({ name }) => !UPCOMING_NAME.test(name));
  return named(configured) ?? unversioned ?? CURRENT_NAMES.map(named).find(Boolean) ?? released[0] ?? versions[0];
}

/** Lists each set of folders that have one parent and hold versions of the same pages. */
function versionSets(pages: readonly PageFacts[]): Folder[][] {
  const byParent = new Map<string, Folder[]>();
  for (const folder of foldersOf(pages, (name) => isVersionName(name) || PLAIN_NUMBER.test(name)))
    byParent.set(folder.parent, byParent.get(folder.parent)?.concat(folder) ?? [folder]);
  const candidates = [...byParent].filter(([, folders]) => folders.some(({ name }) => isVersionName(name)));
  const parents = new Map(candidates);
  const inParent = foldersOf(pages, (name, parent) => parents.has(`${parent}${name}/`));
  const pagesIn = new Map([["/", pages], ...inParent.map(({ prefix, members }) => [prefix, members] as const)]);

  return candidates.map(([parent, folders]) => {
    const versioned = new Set(folders.flatMap(({ members }) => members));
    const members = (pagesIn.get(parent) ?? []).filter((page) => !versioned.has(page) && page.url !== null);
    const rest = { parent, prefix: parent, name: UNVERSIONED, members };
    // The pages beside the folders are a version too if they mirror one. A landing page alone does not make them so.
    const isVersion = folders.some((folder) => sharedCount(rest, folder) >= Math.max(2, folder.members.length / 2));
    return mirrorsAmong([...(isVersion ? [rest] : []), ...folders.toSorted(newestFirst)]);
  });
}

/** Finds a site's versions, and which is current. `configured` names that one's folder. */
export function findVersions(pages: readonly PageFacts[], configured?: string): SiteVersions {
  const all: VersionSummary[] = [];
  const oldPages = new Set<PageFacts>();
  for (const versions of versionSets(pages).filter(({ length }) => length > 1)) {
    const current = currentOf(versions, configured);
    for (const folder of versions) {
      const { name, prefix, members } = folder;
      all.push({ version: name, prefix, pages: members.length, current: folder === current || undefined });
      // The pages beside the versions may be the rest of the site, so they are always searched.
      if (folder !== current && prefix !== folder.parent) for (const page of members) oldPages.add(page);
    }
  }
  return { all: all.sort((a, b) => Number(b.current ?? false) - Number(a.current ?? false)), oldPages };
}
