import { selectorsChangedBy } from "../../html-to-markdown/script-regions.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { Findings } from "../../site/findings.ts";

/** A minified or larger script is a library or a bundle, in which names say nothing about this site's pages. */
export const OWN_SCRIPT = /(?<!\.min)\.m?js$/i;
export const MAX_SCRIPT_BYTES = 256 * 1024;

/** Returns the selectors that a script writes to. One that cannot be read has none. */
export function readScript(files: ProjectFiles, file: string): string[] {
  return files.memoizeForFile("script", file, () => {
    const bytes = new Findings().attempt(file, () => files.bytes(file, MAX_SCRIPT_BYTES));
    return selectorsChangedBy(new TextDecoder().decode(bytes));
  });
}
