import type { SearchDocument } from "../layout/document.ts";

export type PageFacts = Pick<SearchDocument, "url" | "title" | "language"> & { readonly text?: string };

export interface Folder {
  /** The path of the folder that it is in, which ends with a slash. */
  readonly parent: string;
  readonly name: string;
  /** Its own path, which ends with a slash. */
  readonly prefix: string;
  /** The pages in it, at any depth. */
  readonly members: PageFacts[];
}

/** Lists the folders, at any depth, whose names pass a test. */
export function foldersOf(pages: readonly PageFacts[], isWanted: (name: string, parent: string) => boolean): Folder[] {
  const folders = new Map<string, Folder>();
  for (const page of pages) {
    let parent = "/";
    for (const name of page.url?.split("/").slice(1, -1) ?? []) {
      const prefix = `${parent}${name}/`;
      if (!folders.has(prefix) && isWanted(name, parent)) folders.set(prefix, { parent, name, prefix, members: [] });
      folders.get(prefix)?.members.push(page);
      parent = prefix;
    }
  }
  return [...folders.values()];
}

/** Groups folders by the path of the folder that they are in. */
export function byParent(folders: readonly Folder[]): Map<string, Folder[]> {
  const groups = new Map<string, Folder[]>();
  for (const folder of folders) {
    const siblings = groups.get(folder.parent) ?? [];
    siblings.push(folder);
    groups.set(folder.parent, siblings);
  }
  return groups;
}
