import { posix } from "node:path";
import { MARKDOWN_NAME } from "../input/includable.ts";

/** A folder's files by their bare names, as wiki links give them. */
export interface FileNames {
  readonly byName: Pick<ReadonlyMap<string, readonly string[]>, "get">;
  /** The other names that pages give themselves in their front matter. */
  readonly byAlias: Pick<ReadonlyMap<string, string>, "get">;
}

/** A name matches in any case, and a page's needs no extension. */
function keyOf(path: string): string {
  return path.normalize().toLowerCase().replace(MARKDOWN_NAME, "");
}

export function indexFileNames(files: readonly string[], aliases: readonly (readonly [string, string])[]): FileNames {
  const byName = new Map<string, string[]>();
  for (const file of files) {
    const name = keyOf(posix.basename(file));
    const namesakes = byName.get(name) ?? [];
    namesakes.push(file);
    byName.set(name, namesakes);
  }
  return { byName, byAlias: new Map(aliases.map(([alias, file]) => [keyOf(alias), file] as const).reverse()) };
}

/** Counts the folders that lie between two files. */
function distance(from: string, to: string): number {
  return posix.relative(`/${posix.dirname(from)}`, `/${to}`).split("/").length;
}

/**
 * Finds the file that a name means. It tries a path from the linking file and from the root, then the nearest file
 * whose path ends in the name, and last the aliases.
 */
export function findByName({ byName, byAlias }: FileNames, name: string, linkingFile: string): string | undefined {
  const key = keyOf(name);
  const namesakes = byName.get(posix.basename(key)) ?? [];
  const withPath = (path: string): string | undefined => namesakes.find((file) => keyOf(file) === keyOf(path));
  const beside = name.startsWith("/") ? undefined : withPath(posix.join(posix.dirname(linkingFile), key));
  const ending = posix.join("/", key);
  const [nearest] = namesakes
    .filter((file) => `/${keyOf(file)}`.endsWith(ending))
    .sort((a, b) => distance(linkingFile, a) - distance(linkingFile, b));
  // GitHub's wikis store a page's spaces as hyphens.
  const hyphenated = byName.get(key.replaceAll(" ", "-"))?.[0];
  return beside ?? withPath(ending.slice(1)) ?? nearest ?? byAlias.get(key) ?? hyphenated;
}
