import type { ProjectFiles } from "../../input/files.ts";
import { Findings } from "../../site/findings.ts";
import { parseStylesheet, type Stylesheet } from "../../styles/stylesheet.ts";

export const MAX_STYLESHEET_BYTES = 4 * 1024 * 1024;

/** A stylesheet that cannot be read has no effect, as in a browser. */
export function readStylesheet(files: ProjectFiles, file: string): Stylesheet {
  return files.memoizeForFile("stylesheet", file, () => {
    const bytes = new Findings().attempt(file, () => files.bytes(file, MAX_STYLESHEET_BYTES));
    return parseStylesheet(new TextDecoder().decode(bytes));
  });
}
