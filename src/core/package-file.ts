/** A file in the package's dist/. This module is one folder deep there, and so is each bundle that holds it. */
export function packageFile(path: string): URL {
  return new URL(`../${path}`, import.meta.url);
}
