import type { JsonObject } from "../../../core/json.ts";
import type { SiteResources } from "../../convert/common/converter.ts";
import { listedFields } from "../../convert/common/copy.ts";
import { htmlToMarkdown, layoutToMarkdown } from "../../convert/html/fragment.ts";
import { pageResources } from "../../convert/html/resources.ts";
import type { Body } from "../../convert/markdown/converter.ts";
import { NO_RESOURCES } from "../../html-to-markdown/normalize.ts";
import { plainTextOf } from "../../markdown/plain-text.ts";
import { styledCopy } from "../../markdown/styled-copy.ts";
import { resolveFromPage, type SiteMap } from "../../markup/site-map.ts";
import type { Site, SiteInfo } from "../../site/site.ts";
import type { AppliedSheet } from "../../styles/cascade.ts";
import { SiteWideText } from "../common/site-wide-text.ts";
import { bodyHtml, fillSlots, type Parts } from "./page-parts.ts";
import type { PagePlan } from "./plan.ts";
import { sheetsOfCss, sheetsOfTemplates } from "./template-styles.ts";

/** What decides how much of a page is in its copy. The resources are those in public/. */
export interface CopyContext extends SiteResources {
  readonly info: SiteInfo;
  readonly agents: Site["agents"];
  readonly map: SiteMap;
}

const SCRIPT = /<script\b.*?<\/script\s*>/gis;

interface CopyContent {
  readonly markdown: string;
  readonly fields?: JsonObject;
  /** A sentence for each thing that a visitor sees and the Markdown lacks. */
  readonly losses?: readonly string[];
}

/** Returns a page's text as Markdown, and the fields that its copy lists. */
export function contentForCopy(plan: PagePlan, parts: Parts, context: CopyContext): CopyContent {
  const { body } = parts;
  if (!body) return templateCopy(plan, parts, context);
  if (!plan.entry) return { markdown: bodyCopy(plan, body, parts, context) };

  // With `agents.content` off, an entry gives only what visitors see of it.
  const showsAll = context.agents.content;
  const sheets = sheetsOfParts(parts, context);
  const visible = [parts.route, parts.layout].flatMap((template) => template?.visibleParts(sheets) ?? []);
  const declared = showsAll ? (plan.collection?.fields ?? []).map(({ name }) => name) : [];
  return {
    markdown: showsAll || visible.every(({ hasSlot }) => hasSlot) ? bodyCopy(plan, body, parts, context) : "",
    fields: listedFields(plan.entry.document.meta, [...declared, ...visible.flatMap(({ fields }) => fields)]),
  };
}

function bodyCopy({ url }: PagePlan, body: Body, parts: Parts, context: CopyContext): string {
  if (!body.hasRawHtml) return body.copy;
  const { map, info } = context;
  const resolve = (address: string): string => resolveFromPage(map, address, url);
  return styledCopy(body, {
    outerSheets: [...sheetsOfCss(body.css), ...sheetsOfParts(parts, context)],
    findStylesheet: pageResources(context, resolve, info).findStylesheet,
    wrap: (html) => {
      const page = bodyHtml({ ...parts, body: { ...body, html } }, { url, title: "" }, info);
      // An entry's text is in its copy even if its templates have no slot.
      return page.includes(html) ? page : html;
    },
  });
}

function templateCopy(plan: PagePlan, parts: Parts, context: CopyContext): CopyContent {
  const { route, layout } = parts;
  if (!route) return { markdown: "" };
  const resolve = (url: string): string => route.resolver.absolute(url);
  // A layout's scripts can draw into the page too.
  const html = fillSlots(route, "") + (layout?.html.match(SCRIPT) ?? []).join("");
  const resources = { ...pageResources(context, resolve, context.info), outerSheets: sheetsOfParts(parts, context) };
  return htmlToMarkdown(html, plan.source.file, resolve, resources);
}

/** Returns what a page's layout says around its slot, such as a footer's opening hours. */
export function layoutText(parts: Parts, title: string, context: CopyContext): string {
  const { layout } = parts;
  if (!layout) return "";
  const { resolver } = layout;
  const resources = { ...NO_RESOURCES, outerSheets: sheetsOfParts(parts, context) };
  const file = resolver.location(1).file ?? "";
  const markdown = layoutToMarkdown(fillSlots(layout, "<div></div>"), file, (url) => resolver.absolute(url), resources);
  const text = new SiteWideText();
  // Layouts often print the page's title, which no other page shares.
  for (const block of markdown.split("\n\n")) if (plainTextOf(block).text !== title) text.add(block);
  return text.toMarkdown();
}

function sheetsOfParts({ layout, route }: Parts, { stylesheets, info }: CopyContext): AppliedSheet[] {
  const templates = [layout, route].filter((template) => template !== undefined);
  return sheetsOfTemplates(templates, stylesheets, info);
}
