import { MAY_HAVE_VIEWER } from "../../convert/openapi/viewers.ts";
import type { Link } from "../../html/links.ts";
import { parseHtml } from "../../html/tree.ts";
import { NO_RESOURCES, normalize } from "../../html-to-markdown/normalize.ts";
import type { ProjectFiles } from "../../input/files.ts";
import type { RenderLog } from "../../markup/render-log.ts";
import type { Findings } from "../../site/findings.ts";
import type { Page, SiteInfo } from "../../site/site.ts";
import type { AppliedSheet } from "../../styles/cascade.ts";
import { SLOT } from "../../template/render.ts";
import { addViewers, prepareViewers } from "../common/api-viewers.ts";
import { type LinkedDocument, LinkedDocuments, type ServedFile } from "../common/linked-documents.ts";
import type { FilledTemplate } from "./fill-template.ts";
import { fileOf, type PagePlan, type SitePlan } from "./plan.ts";
import { type Stylesheets, sheetsOfTemplates } from "./template-styles.ts";

/** A public page's HTML with its layout, since a link in the navigation counts too. */
export interface LinkingMarkup {
  readonly html: string;
  readonly outerSheets: readonly AppliedSheet[];
}

interface LinkingPage {
  readonly plan: PagePlan;
  readonly logs: readonly RenderLog[];
  readonly page?: Page;
  readonly markup?: LinkingMarkup;
}

const MAY_LINK_TO_DOCUMENT = /<(?:a|area|iframe|embed|object)\s[^<>]*\.(?:pdf|json|ya?ml)\b/i;

/** Puts a page's HTML into its templates, given from the inside out. A quick test spares most pages a second parse. */
export function linkingMarkup(
  body: string,
  around: readonly (FilledTemplate | undefined)[],
  { stylesheets, info }: { stylesheets: Stylesheets; info: SiteInfo },
): LinkingMarkup | undefined {
  const templates = around.filter((template) => template !== undefined);
  const parts = [body, ...templates.map(({ html }) => html)];
  if (!parts.some((part) => MAY_LINK_TO_DOCUMENT.test(part) || MAY_HAVE_VIEWER.test(part))) return undefined;
  return {
    html: parts.reduce((inner, outer) => outer.split(SLOT).join(inner)),
    outerSheets: sheetsOfTemplates(templates.toReversed(), stylesheets, info),
  };
}

/** Converts the documents that the pages link to or embed, and returns the pages with what their API viewers add. */
export async function loadLinkedFiles<Rendered extends LinkingPage>(
  files: ProjectFiles,
  { info, publicPaths }: SitePlan,
  rendered: readonly Rendered[],
  findings: Findings,
): Promise<{ pages: Rendered[]; documents: LinkedDocument[] }> {
  const assets = rendered.flatMap(({ logs }) => logs.flatMap((log) => log.assets));
  const assetFiles = new Map(assets.map(({ asset, path }) => [path, asset.file]));
  const inPublic = new Set(publicPaths);
  const locate = (path: string): ServedFile | undefined => {
    if (inPublic.has(path)) return { root: "public/", name: path.slice(1) };
    const name = assetFiles.get(path);
    return name === undefined ? undefined : { root: "", name };
  };
  const linked = new LinkedDocuments({ files, siteUrl: info.url, locate });
  const warn = (file: string, losses: readonly string[]): void => {
    const hint = "Agents cannot read what is missing. Mend the document, or put its text on a page.";
    for (const message of losses) findings.warn({ code: "lost_content", file, message, hint });
  };

  const pages: Rendered[] = [];
  for (const each of rendered) {
    const { plan, page, markup } = each;
    const file = fileOf(plan);
    const result = page && markup && (await followMarkup(page, markup, file, linked, files));
    warn(file, result?.losses ?? []);
    pages.push(result ? { ...each, page: result.page } : each);
  }
  for (const { file, losses } of linked.documents) warn(file, losses);
  return { pages, documents: linked.documents };
}

async function followMarkup(
  page: Page,
  markup: LinkingMarkup,
  file: string,
  linked: LinkedDocuments,
  { cache }: ProjectFiles,
): Promise<{ page: Page; losses: string[] }> {
  const { html, outerSheets } = markup;
  const resources = { ...NO_RESOURCES, outerSheets };
  if (!MAY_HAVE_VIEWER.test(html)) {
    const findLinks = (): readonly Link[] => normalize(parseHtml(html, file), resources).links;
    await linked.follow(cache.memoize(`links of ${page.url}`, [markup], findLinks), page.url);
    return { page, losses: [] };
  }
  const root = parseHtml(html, file);
  const viewers = await prepareViewers(root, page.url, linked);
  await linked.follow(normalize(root, resources).links, page.url);
  return addViewers(page, root, viewers, linked);
}
