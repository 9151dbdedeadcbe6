import type { JsonObject } from "../../../core/json.ts";
import { composeCopy, fieldList } from "../../convert/common/copy.ts";
import { htmlToMarkdown } from "../../convert/html/fragment.ts";
import { pageResources } from "../../convert/html/resources.ts";
import type { Body } from "../../convert/markdown/converter.ts";
import type { SitemapEntry } from "../../emit/common/emitter.ts";
import { escapeHtml } from "../../html/tags.ts";
import { isNoindex } from "../../input/front-matter.ts";
import { plainTextOf } from "../../markdown/plain-text.ts";
import { styledCopy } from "../../markdown/styled-copy.ts";
import { emptyRenderLog, type RenderLog } from "../../markup/render-log.ts";
import { resolveFromPage } from "../../markup/site-map.ts";
import type { AssetUse } from "../../site/assets.ts";
import type { OutputFile } from "../../site/output-file.ts";
import type { Page, Site, SiteInfo } from "../../site/site.ts";
import type { AppliedSheet } from "../../styles/cascade.ts";
import { SLOT } from "../../template/render.ts";
import type { Templates } from "../../template/templates.ts";
import { htmlDocument } from "../../theme/document.ts";
import { builtInLayout } from "../../theme/layouts.ts";
import type { Navigation, Place } from "../../theme/navigation.ts";
import type { Theme } from "../../theme/theme.ts";
import { NOT_FOUND_URL } from "../common/source-files.ts";
import { type FillContext, type FilledTemplate, fillTemplate } from "./fill-template.ts";
import { type LinkingMarkup, linkingMarkup } from "./linked-files.ts";
import { documentsOf, readMetadata } from "./page-metadata.ts";
import type { Conventions, PagePlan } from "./plan.ts";
import { type Scope, tableOfContents } from "./scope.ts";
import { type Stylesheets, sheetsOfCss, sheetsOfTemplates } from "./template-styles.ts";
import { chooseLayout } from "./templates.ts";

/** What every page of a site is rendered with. */
export interface RenderContext extends FillContext {
  readonly info: SiteInfo;
  readonly agents: Site["agents"];
  readonly conventions: Conventions;
  readonly layouts?: Templates;
  readonly theme: Theme;
  readonly stylesheets: Stylesheets;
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

/** A page's parts, from the inside out. A page has a Markdown body, a route's template, or both. */
interface Parts {
  readonly body?: Body;
  readonly route?: FilledTemplate;
  readonly layout?: FilledTemplate;
  readonly hasBuiltInLayout: boolean;
}

/** A page with a refresh and less text than this is only a redirect. */
const MAX_REDIRECT_TEXT_LENGTH = 300;

/** Renders one page. `body` is its Markdown or its entry's. The HTML file is made only if `html` is called. */
export function renderPage(
  plan: PagePlan,
  body: Body | undefined,
  context: RenderContext,
): RenderedPage & { html(navigation?: Navigation): OutputFile } {
  const { url } = plan;
  const { info, agents, agentScope, conventions } = context;
  const values = templateValues(plan, body, context.scope, context);
  const parts = fillParts(plan, body, values, context);
  const agentParts = agentScope
    ? fillParts(plan, body, templateValues(plan, body, agentScope, context), context)
    : parts;
  const { markdown, fields } = contentForCopy(plan, agentParts, context);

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
  const html = (navigation?: Navigation): OutputFile =>
    htmlDocument(context.theme, {
      ...metadata,
      title,
      noindex,
      feed: isPublic ? metadata.feed : undefined,
      // The author's own value is kept unless it contradicts what was decided above.
      robots: typeof robots === "string" && noindex === isNoindex({ robots }) ? robots : undefined,
      hasCopy: isPublic && agents.twins,
      css: { components: body?.css ?? "", layout: parts.layout?.css ?? "", page: parts.route?.css ?? "" },
      body: bodyHtml(parts, { url, title }, info, navigation),
    });
  if (!isPublic) return { plan, logs, html, media: [], redirectsTo: isRedirect && !noindex ? refreshTo : undefined };

  const { description, date, lang } = metadata;
  const collection = plan.collection?.name;
  const logsInCopy = logsOf({ ...agentParts, body: markdown ? body : undefined });
  return {
    plan,
    logs,
    html,
    page: { url, title, description, date, lang, collection, markdown: composeCopy(title, markdown, fields) },
    sitemapEntry: { ...metadata, title, collection },
    media: logsInCopy.flatMap(({ assets }) => assets),
    markup: linkingMarkup(agentParts.body?.html ?? "", [agentParts.route, agentParts.layout], context),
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

function fillSlots(template: FilledTemplate, content: string): string {
  return template.html.split(SLOT).join(content);
}

function bodyHtml(
  { body, route, layout, hasBuiltInLayout }: Parts,
  place: Place,
  info: SiteInfo,
  navigation?: Navigation,
): string {
  const text = body?.html ?? "";
  const heading = hasBuiltInLayout && !/<h1[\s>]/.test(text) ? `<h1>${escapeHtml(place.title)}</h1>\n` : "";
  const content = route ? fillSlots(route, text) : `<article class="prose">${heading}${text}</article>`;
  if (layout) return fillSlots(layout, content);
  return hasBuiltInLayout
    ? builtInLayout(info, { ...place, content, headings: body?.headings ?? [] }, navigation)
    : content;
}

interface CopyContent {
  readonly markdown: string;
  readonly fields: string;
}

/** Returns a page's text and fields as Markdown. */
function contentForCopy(plan: PagePlan, parts: Parts, context: RenderContext): CopyContent {
  const { body } = parts;
  if (!body) return { markdown: templateCopy(plan, parts, context), fields: "" };
  if (!plan.entry) return { markdown: bodyCopy(plan, body, parts, context), fields: "" };

  // With `agents.content` off, an entry gives only what visitors see of it.
  const showsAll = context.agents.content;
  const sheets = sheetsOfParts(parts, context);
  const visible = [parts.route, parts.layout].flatMap((template) => template?.visibleParts(sheets) ?? []);
  const declared = showsAll ? (plan.collection?.fields ?? []).map(({ name }) => name) : [];
  return {
    markdown: showsAll || visible.every(({ hasSlot }) => hasSlot) ? bodyCopy(plan, body, parts, context) : "",
    fields: fieldList(plan.entry.document.meta, [...declared, ...visible.flatMap(({ fields }) => fields)]),
  };
}

function bodyCopy({ url }: PagePlan, body: Body, parts: Parts, context: RenderContext): string {
  if (!body.hasRawHtml) return body.copy;
  const { stylesheets, map, info } = context;
  const resolve = (address: string): string => resolveFromPage(map, address, url);
  return styledCopy(body, {
    outerSheets: [...sheetsOfCss(body.css), ...sheetsOfParts(parts, context)],
    findStylesheet: pageResources({ stylesheets, scripts: new Map() }, resolve, info).findStylesheet,
    wrap: (html) => {
      const page = bodyHtml({ ...parts, body: { ...body, html } }, { url, title: "" }, info);
      // An entry's text is in its copy even if its templates have no slot.
      return page.includes(html) ? page : html;
    },
  });
}

function templateCopy(plan: PagePlan, parts: Parts, context: RenderContext): string {
  const { route } = parts;
  if (!route) return "";
  const resolve = (url: string): string => route.resolver.absolute(url);
  return htmlToMarkdown(fillSlots(route, ""), plan.source.file, resolve, sheetsOfParts(parts, context));
}

function sheetsOfParts({ layout, route }: Parts, { stylesheets, info }: RenderContext): AppliedSheet[] {
  const templates = [layout, route].filter((template) => template !== undefined);
  return sheetsOfTemplates(templates, stylesheets, info);
}
