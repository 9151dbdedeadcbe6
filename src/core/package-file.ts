/**
 * Locates a file in the package's dist/. It relies on this module, and each bundle with it, being one folder deep
 * there.
 */
export function packageFile(path: string): URL {
  return new URL(`../${path}`, import.meta.url);
}
