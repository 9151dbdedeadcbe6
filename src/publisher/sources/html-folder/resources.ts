import type { SiteResources } from "../../convert/common/converter.ts";
import { selectorsChangedBy } from "../../html-to-markdown/script-regions.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { Findings } from "../../site/findings.ts";
import type { Stylesheet } from "../../styles/stylesheet.ts";
import { readStylesheet } from "../common/stylesheets.ts";

/** A larger script is a library or a bundle, in which names say nothing about this site's pages. */
const MAX_SCRIPT_BYTES = 256 * 1024;

/** Reads what matters of a site's own stylesheets and scripts. */
export function readResources(files: ProjectFiles): SiteResources {
  const stylesheets = new Map<string, Stylesheet>();
  const scripts = new Map<string, string[]>();
  const ignored = new Findings();
  const readScript = (file: string): string =>
    new TextDecoder().decode(ignored.attempt(file, () => files.bytes(file, MAX_SCRIPT_BYTES)));
  const skip = (name: string, path: string): boolean =>
    name.startsWith(".") || path === "node_modules" || path === "_mira";
  for (const file of files.walk("", { skip, onProblem: () => {} })) {
    // A site that was saved from a server may have the query in a file's name, as in `site.css?v=3`.
    const path = `/${file.replace(/\?.*/, "")}`;
    if (/\.css$/i.test(path)) stylesheets.set(path, readStylesheet(files, file));
    if (/(?<!\.min)\.m?js$/i.test(path)) scripts.set(path, selectorsChangedBy(readScript(file)));
  }
  return { stylesheets, scripts };
}
