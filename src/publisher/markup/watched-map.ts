import type { SiteMap } from "./site-map.ts";

// A new page changes the site's map, but only the pages that looked for it need rendering again.

/** Returns a map that answers as `map` does, and adds to `keys` each key that it is asked for. */
export function watchedMap(map: SiteMap, keys: Set<string>): SiteMap {
  const noted = (key: string): string => {
    keys.add(key);
    return key;
  };
  return {
    ...map,
    urlByFile: { get: (file) => map.urlByFile.get(noted(file)) },
    paths: { has: (path) => map.paths.has(noted(path)) },
    names: {
      byName: { get: (name) => map.names.byName.get(noted(name)) },
      byAlias: { get: (alias) => map.names.byAlias.get(noted(alias)) },
    },
  };
}

/** Whether two maps give the same answer for a key, in each of their tables. */
export function agreeOn(key: string, a: SiteMap, b: SiteMap): boolean {
  return (
    a.urlByFile.get(key) === b.urlByFile.get(key) &&
    a.paths.has(key) === b.paths.has(key) &&
    a.names.byName.get(key)?.join("\n") === b.names.byName.get(key)?.join("\n") &&
    a.names.byAlias.get(key) === b.names.byAlias.get(key)
  );
}
