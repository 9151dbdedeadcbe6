import type { SiteResources } from "../../convert/common/converter.ts";
import type { ProjectFiles } from "../../input/files.ts";
import type { Stylesheet } from "../../styles/stylesheet.ts";
import { OWN_SCRIPT, readScript } from "../common/scripts.ts";
import { readStylesheet } from "../common/stylesheets.ts";

/** Reads what matters of a site's own stylesheets and scripts. */
export function readResources(files: ProjectFiles): SiteResources {
  const stylesheets = new Map<string, Stylesheet>();
  const scripts = new Map<string, string[]>();
  const skip = (name: string, path: string): boolean =>
    name.startsWith(".") || path === "node_modules" || path === "_mira";
  for (const file of files.walk("", { skip, onProblem: () => {} })) {
    // A site that was saved from a server may have the query in a file's name, as in `site.css?v=3`.
    const path = `/${file.replace(/\?.*/, "")}`;
    if (/\.css$/i.test(path)) stylesheets.set(path, readStylesheet(files, file));
    if (OWN_SCRIPT.test(path)) scripts.set(path, readScript(files, file));
  }
  return { stylesheets, scripts };
}
