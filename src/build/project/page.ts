import type { JsonObject } from "../../core/json.ts";
import { escapeHtml } from "../html/tags.ts";
import { htmlToMarkdown } from "../html/to-markdown.ts";
import { isNoindex, placeOfKey, type SourceDocument, textOfKey } from "../input/front-matter.ts";
import { plainTextOf } from "../markdown/plain-text.ts";
import type { OutputFile, Page, Site, SiteInfo } from "../site.ts";
import { SLOT } from "../template/render.ts";
import { builtInLayout, htmlDocument } from "../visitors/document.ts";
import type { Dress } from "../visitors/dress.ts";
import type { ListedPage } from "../visitors/feeds.ts";
import type { AssetUse } from "./assets.ts";
import { type Body, tableOfContents } from "./bodies.ts";
import { type FillContext, type Filled, fill } from "./fill.ts";
import { chooseLayout } from "./layouts.ts";
import { composeCopy, fieldList, headingTitle } from "./page-copy.ts";
import { visitorFacts } from "./page-facts.ts";
import type { Trace } from "./resolver.ts";
import type { PagePlan } from "./routes.ts";
import { NOT_FOUND_URL, stemOf } from "./sources.ts";
import type { TemplateFolder } from "./template-folder.ts";

/** What every page of a site is rendered with. */
export interface RenderContext extends FillContext {
  readonly info: SiteInfo;
  readonly agents: Site["agents"];
  /** Absent in a plain folder, whose front matter may name another generator's layouts. */
  readonly layouts?: TemplateFolder;
  readonly dress: Dress;
  readonly scope: JsonObject;
  /** The scope without noindex entries, if there are any, for a page's copy. */
  readonly agentScope?: JsonObject;
}

export interface RenderedPage {
  readonly plan: PagePlan;

  readonly traces: readonly Trace[];
  /** Absent if agents are not to know of the page. */
  readonly page?: Page;
  /** The same page, for the sitemap and feeds. */
  readonly listed?: ListedPage;
  /** The media that agents may know of. */
  readonly shown: readonly AssetUse[];
  readonly redirectsTo?: string;
}

/** The pieces of one page. */
interface Pieces {
  readonly body?: Body;
  readonly own?: Filled;
  readonly layout: Filled | "none" | "built_in";
}

/** A stub says little more than where it leads. */
const MAX_STUB_LENGTH = 300;

function bodyHtml({ body, own, layout }: Pieces, title: string, info: SiteInfo): string {
  const heading = layout === "built_in" && !/<h1[\s>]/.test(body?.html ?? "") ? `<h1>${escapeHtml(title)}</h1>\n` : "";
  const content = own
    ? own.html.split(SLOT).join(body?.html ?? "")
    : `<article class="prose">${heading}${body?.html}</article>`;
  return layout === "none"
    ? content
    : layout === "built_in"
      ? builtInLayout(info, content)
      : layout.html.split(SLOT).join(content);
}

/** What a page says, as Markdown. With agents.content off, an entry gives only what its templates show. */
function wordsOf(
  plan: PagePlan,
  { body, own, layout }: Pieces,
  { content }: Site["agents"],
): { markdown: string; fields: string } {
  if (!body) {
    const resolve = (url: string): string => own?.resolver.absolute(url) ?? url;
    return { markdown: htmlToMarkdown(own?.html.replaceAll(SLOT, "") ?? "", plan.route.file, resolve), fields: "" };
  }
  if (!plan.entry) return { markdown: body.copy, fields: "" };
  const shown = [own, layout].flatMap((filled) => (typeof filled === "object" ? [filled.shown()] : []));
  const declared = content ? (plan.collection?.fields ?? []).map(({ name }) => name) : [];
  return {
    markdown: content || shown.every(({ slot }) => slot) ? body.copy : "",
    fields: fieldList(plan.entry.document.meta, [...declared, ...shown.flatMap(({ fields }) => fields)]),
  };
}

function warnOfOtherConventions(document: SourceDocument, trace: Trace | undefined): void {
  const key = document.meta.published === false ? "published" : document.meta.noindex === true ? "noindex" : undefined;
  const hint = 'To keep it out, write "draft: true" or "robots: noindex".';
  if (key)
    trace?.warnings.push({
      code: "still_public",
      ...placeOfKey(document, key),
      message: `${key} does not hide a page, so this one is public.`,
      hint,
    });
}

/** `body` is the page's Markdown or its entry's, and `entry` is that entry as templates see it. */
export function renderPage(
  plan: PagePlan,
  body: Body | undefined,
  entry: JsonObject | null,
  context: RenderContext,
): RenderedPage & { html(): OutputFile } {
  const { url, route, template, collection } = plan;
  const { info, agents, agentScope, map } = context;
  const documents = plan.entry ? [plan.entry.document, route] : [route];
  const textOf = (key: string): string | undefined =>
    documents.map((document) => textOfKey(document, key)).find(Boolean);
  const values = {
    entry,
    page: {
      ...route.meta,
      ...(body && context.layouts && { toc: tableOfContents(body) }),
      ...entry,
      url,
    } as JsonObject,
  };
  const scope = { ...context.scope, ...values };
  const own = template && fill(template, scope, plan, context);
  const choice = context.layouts ? chooseLayout(context.layouts, documents) : "built_in";
  const layout = typeof choice === "string" ? choice : fill(choice, scope, plan, context);
  const frame = typeof layout === "object" ? layout : undefined;
  const forAgents = template && agentScope && !body ? fill(template, { ...agentScope, ...values }, plan, context) : own;

  const { markdown, fields } = wordsOf(plan, { body, own: forAgents, layout }, agents);
  const title =
    textOf("title") ??
    headingTitle(markdown, map.isPlainFolder) ??
    (map.isPlainFolder && url !== "/" ? stemOf(url) : info.title);
  const description = textOf("description");
  const lang = documents
    .map(({ meta }) => meta.lang)
    .find(
      (tag): tag is string =>
        typeof tag === "string" && tag !== info.lang && /^[a-z]{2,3}(?:[-_][a-z\d]+)*$/i.test(tag),
    );
  const traces = [body?.trace, own?.resolver.trace, frame?.resolver.trace].filter((trace) => trace !== undefined);
  const noindex = documents.some(({ meta }) => isNoindex(meta)) || traces.some((trace) => trace.noindex);
  const refreshTo = body?.trace.refreshTo ?? own?.resolver.trace.refreshTo;
  const isStub = refreshTo !== undefined && plainTextOf(markdown).text.length < MAX_STUB_LENGTH;
  const isOpen = !noindex && !isStub && url !== NOT_FOUND_URL;
  if (isOpen) warnOfOtherConventions(documents[0] ?? route, traces[0]);

  const { robots } = values.page;
  const facts = {
    url,
    title,
    description,
    date: textOf("date"),
    canonical: textOf("canonical"),
    ...visitorFacts(plan, info, traces[0]),
  };
  return {
    plan,
    traces,
    redirectsTo: isStub && !noindex ? refreshTo : undefined,
    page: isOpen
      ? {
          url,
          title,
          description,
          date: facts.date,
          lang,
          collection: collection?.name,
          markdown: composeCopy(title, markdown, fields),
        }
      : undefined,
    listed: isOpen ? { ...facts, collection: collection?.name } : undefined,
    shown: isOpen
      ? [markdown ? body?.trace : undefined, forAgents?.resolver.trace, frame?.resolver.trace].flatMap(
          (trace) => trace?.assets ?? [],
        )
      : [],
    html: () =>
      htmlDocument(context.dress, {
        ...facts,
        lang,
        noindex,
        feed: isOpen ? facts.feed : undefined,
        robots: typeof robots === "string" && noindex === isNoindex({ robots }) ? robots : undefined,
        hasCopy: isOpen && agents.twins,
        css: { components: body?.css ?? "", layout: frame?.css ?? "", page: own?.css ?? "" },
        body: bodyHtml({ body, own, layout }, title, info),
      }),
  };
}
