import type { SiteResources } from "../../convert/common/converter.ts";
import { pageResources } from "../../convert/html/resources.ts";
import { descendants, parseHtml } from "../../html/tree.ts";
import type { ProjectFiles } from "../../input/files.ts";
import type { SiteInfo } from "../../site/site.ts";
import type { AppliedSheet } from "../../styles/cascade.ts";
import { sheetsOf } from "../../styles/page-styles.ts";
import { OWN_SCRIPT, readScript } from "../common/scripts.ts";
import { readStylesheet } from "../common/stylesheets.ts";
import type { FilledTemplate } from "./fill-template.ts";

export type Stylesheets = SiteResources["stylesheets"];

export function publicStylesheets(files: ProjectFiles, publicPaths: readonly string[]): Stylesheets {
  const paths = publicPaths.filter((path) => /\.css$/i.test(path));
  return new Map(paths.map((path) => [path, readStylesheet(files, `public${path}`)]));
}

export function publicScripts(files: ProjectFiles, publicPaths: readonly string[]): SiteResources["scripts"] {
  const paths = publicPaths.filter((path) => OWN_SCRIPT.test(path));
  return new Map(paths.map((path) => [path, readScript(files, `public${path}`)]));
}

/** The stylesheets that a page's templates bring to it. They decide what a visitor sees, and so what a copy holds. */
export function sheetsOfTemplates(
  templates: readonly FilledTemplate[],
  stylesheets: Stylesheets,
  site: SiteInfo,
): AppliedSheet[] {
  return templates.flatMap(({ html, css, resolver }) => {
    const tags = html.match(/<link\b[^>]*>/gi) ?? [];
    if (!css && tags.length === 0) return [];
    const resolve = (url: string): string => resolver.absolute(url);
    const { findStylesheet } = pageResources({ stylesheets, scripts: new Map() }, resolve, site);
    const head = parseHtml(`<style>${css}</style>${tags.join("")}`, resolver.location(1).file ?? "");
    return sheetsOf(descendants(head), findStylesheet);
  });
}

export function sheetsOfCss(css: string): AppliedSheet[] {
  return css ? sheetsOf(descendants(parseHtml(`<style>${css}</style>`, "")), () => undefined) : [];
}
