import type { JsonObject } from "../../../core/json.ts";
import { composeCopy, fieldList } from "../../convert/common/copy.ts";
import type { Body } from "../../convert/markdown/converter.ts";
import type { SitemapEntry } from "../../emit/common/emitter.ts";
import { isNoindex } from "../../input/front-matter.ts";
import { plainTextOf } from "../../markdown/plain-text.ts";
import { emptyRenderLog, type RenderLog } from "../../markup/render-log.ts";
import type { AssetUse } from "../../site/assets.ts";
import type { OutputFile } from "../../site/output-file.ts";
import type { Page } from "../../site/site.ts";
import { SLOT } from "../../template/render.ts";
import type { Templates } from "../../template/templates.ts";
import { type DocumentParts, htmlDocument } from "../../theme/document.ts";
import type { Navigation } from "../../theme/navigation.ts";
import type { Theme } from "../../theme/theme.ts";
import { withSiteWideText } from "../common/site-wide-text.ts";
import { NOT_FOUND_URL } from "../common/source-files.ts";
import { type FillContext, fillTemplate } from "./fill-template.ts";
import { type LinkingMarkup, linkingMarkup } from "./linked-files.ts";
import { type CopyContext, contentForCopy, layoutText } from "./page-copy.ts";
import { documentsOf, type FrontMatterMetadata, readMetadata } from "./page-metadata.ts";
import { bodyHtml, type Parts } from "./page-parts.ts";
import type { Conventions, PagePlan } from "./plan.ts";
import { type Scope, tableOfContents } from "./scope.ts";
import { chooseLayout } from "./templates.ts";

/** What every page of a site is rendered with. */
export interface RenderContext extends FillContext, CopyContext {
  readonly conventions: Conventions;
  readonly layouts?: Templates;
  readonly theme: Theme;
  readonly scope: Scope;
  /** Set if the site has hidden entries. It is the scope without them, from which copies are made. */
  readonly agentScope?: Scope;
}

export interface RenderedPage {
  readonly plan: PagePlan;
  readonly logs: readonly RenderLog[];
  /** Absent if agents are not to know of the page. */
  readonly page?: Page;
  readonly sitemapEntry?: SitemapEntry;
  /** The media that agents may know of. */
  readonly media: readonly AssetUse[];
  readonly redirectsTo?: string;
  /** Set if the page may link to a PDF or an OpenAPI document, or embed one. */
  readonly markup?: LinkingMarkup;
}

/** A page with a refresh and less text than this is only a redirect. */
const MAX_REDIRECT_TEXT_LENGTH = 300;

/** Makes a page's HTML file. */
export type PageHtml = (navigation?: Navigation) => OutputFile;

/** Renders one page. `body` is its Markdown or its entry's. The HTML file is made only if `html` is called. */
export function renderPage(
  plan: PagePlan,
  body: Body | undefined,
  context: RenderContext,
): { rendered: RenderedPage; html: PageHtml } {
  const { url } = plan;
  const { info, agents, agentScope, conventions } = context;
  const values = templateValues(plan, body, context.scope, context);
  const parts = fillParts(plan, body, values, context);
  const agentParts = agentScope
    ? fillParts(plan, body, templateValues(plan, body, agentScope, context), context)
    : parts;
  const { markdown, fields, losses = [] } = contentForCopy(plan, agentParts, context);

  // The body's log may be cached between builds, so what is found here goes into a new one.
  const pageLog = emptyRenderLog();
  const logs = [...logsOf(parts), pageLog];
  if (parts.layout && !parts.layout.html.includes(SLOT)) {
    pageLog.warnings.push({
      code: "missing_slot",
      ...parts.layout.resolver.location(1),
      message: "This layout shows no <slot />, so its pages lack their own text.",
      hint: "Add <slot /> where the page goes.",
    });
  }
  const metadata = readMetadata(plan, context.map, info, pageLog);
  const title = metadata.title ?? conventions.defaultTitle(markdown, url) ?? info.title;

  const noindex = documentsOf(plan).some(({ meta }) => isNoindex(meta)) || logs.some((log) => log.noindex);
  const refreshTo = body?.log.refreshTo ?? parts.route?.resolver.log.refreshTo;
  const isRedirect = refreshTo !== undefined && plainTextOf(markdown).text.length < MAX_REDIRECT_TEXT_LENGTH;
  const isPublic = !noindex && !isRedirect && url !== NOT_FOUND_URL;

  const { robots } = values.page;
  const html = deferredHtml(context.theme, parts, metadata, {
    title,
    noindex,
    feed: isPublic ? metadata.feed : undefined,
    // The author's own value is kept unless it contradicts what was decided above.
    robots: typeof robots === "string" && noindex === isNoindex({ robots }) ? robots : undefined,
    hasCopy: isPublic && agents.twins,
  });
  if (!isPublic) {
    const redirectsTo = isRedirect && !noindex ? refreshTo : undefined;
    return { rendered: { plan, logs, media: [], redirectsTo }, html };
  }

  for (const message of losses) {
    const hint = "Agents cannot read what is missing. Write it as text in the template.";
    pageLog.warnings.push({ code: "lost_content", file: plan.source.file, message, hint });
  }
  const siteWideText = url === "/" ? layoutText(agentParts, title, context) : "";
  const copy = withSiteWideText(composeCopy(title, markdown, fieldList(fields)), siteWideText);
  const { description, date, updated, lang, canonical, feed } = metadata;
  const collection = plan.collection?.name;
  const logsInCopy = logsOf({ ...agentParts, body: markdown ? body : undefined });
  const rendered = {
    plan,
    logs,
    page: { url, title, description, date, lang, canonical, collection, fields, markdown: copy },
    sitemapEntry: { url, title, description, date, collection, updated, canonical, feed },
    media: logsInCopy.flatMap(({ assets }) => assets),
    markup: linkingMarkup(agentParts.body?.html ?? "", [agentParts.route, agentParts.layout], context),
  };
  return { rendered, html };
}

/** All of a site's pages may wait for its navigation, so the function that is returned holds no more than it needs. */
function deferredHtml(
  theme: Theme,
  parts: Parts,
  metadata: FrontMatterMetadata,
  decided: Pick<DocumentParts, "title" | "noindex" | "feed" | "robots" | "hasCopy">,
): PageHtml {
  return (navigation) => {
    const css = { components: parts.body?.css ?? "", layout: parts.layout?.css ?? "", page: parts.route?.css ?? "" };
    const body = bodyHtml(parts, { url: metadata.url, title: decided.title }, theme.site, navigation);
    return htmlDocument(theme, { css, body, ...metadata, ...decided });
  };
}

/** Returns the values that this page's templates can read. */
function templateValues(
  plan: PagePlan,
  body: Body | undefined,
  scope: Scope,
  { layouts }: RenderContext,
): JsonObject & { page: JsonObject } {
  const entry = (plan.entry && scope.entries.get(plan.entry.document)) ?? null;
  const toc = body && layouts ? { toc: tableOfContents(body) } : {};
  return { ...scope.values, entry, page: { ...plan.source.meta, ...toc, ...entry, url: plan.url } };
}

function fillParts(plan: PagePlan, body: Body | undefined, values: JsonObject, context: RenderContext): Parts {
  const layout = context.layouts ? chooseLayout(context.layouts, documentsOf(plan)) : "built_in";
  return {
    body,
    route: plan.template && fillTemplate(plan.template, values, plan, context),
    layout: typeof layout === "string" ? undefined : fillTemplate(layout, values, plan, context),
    hasBuiltInLayout: layout === "built_in",
  };
}

function logsOf({ body, route, layout }: Parts): RenderLog[] {
  return [body?.log, route?.resolver.log, layout?.resolver.log].filter((log) => log !== undefined);
}
