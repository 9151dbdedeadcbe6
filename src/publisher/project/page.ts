import type { JsonObject } from "../../core/json.ts";
import { escapeHtml } from "../html/tags.ts";
import { htmlToMarkdown } from "../html/to-markdown.ts";
import { isNoindex, textOfKey } from "../input/front-matter.ts";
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
import { canonicalUrl, visitorFacts } from "./page-facts.ts";
import { Trace } from "./resolver.ts";
import type { PagePlan } from "./routes.ts";
import type { Scope } from "./scope.ts";
import { NOT_FOUND_URL, stemOf } from "./sources.ts";
import type { TemplateFolder } from "./template-folder.ts";

/** What every page of a site is rendered with. */
export interface RenderContext extends FillContext {
  readonly info: SiteInfo;
  readonly agents: Site["agents"];
  /** Absent in a plain folder, whose front matter may name another generator's layouts. */
  readonly layouts?: TemplateFolder;
  readonly dress: Dress;
  readonly scope: Scope;
  /** The scope without noindex entries, if there are any, for a page's copy. */
  readonly agentScope?: Scope;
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

function tracesOf({ body, own, layout }: Pieces): Trace[] {
  return [body?.trace, own?.resolver.trace, typeof layout === "object" ? layout.resolver.trace : undefined].filter(
    (trace) => trace !== undefined,
  );
}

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

/** `body` is the page's Markdown or its entry's. */
export function renderPage(
  plan: PagePlan,
  body: Body | undefined,

  context: RenderContext,
): RenderedPage & { html(): OutputFile } {
  const { url, route, template, collection } = plan;
  const { info, agents, agentScope, map } = context;
  const documents = plan.entry ? [plan.entry.document, route] : [route];
  const textOf = (key: string): string | undefined =>
    documents.map((document) => textOfKey(document, key)).find(Boolean);
  const valuesIn = (scope: Scope): JsonObject & { page: JsonObject } => {
    const entry = (plan.entry && scope.entries.get(plan.entry.document)) ?? null;
    const toc = body && context.layouts && { toc: tableOfContents(body) };
    return { ...scope.values, entry, page: { ...route.meta, ...toc, ...entry, url } };
  };
  const choice = context.layouts ? chooseLayout(context.layouts, documents) : "built_in";
  const piecesWith = (scope: JsonObject): Pieces => ({
    body,
    own: template && fill(template, scope, plan, context),
    layout: typeof choice === "string" ? choice : fill(choice, scope, plan, context),
  });
  const values = valuesIn(context.scope);
  const pieces = piecesWith(values);
  const forAgents = agentScope ? piecesWith(valuesIn(agentScope)) : pieces;
  const { own, layout } = pieces;
  const frame = typeof layout === "object" ? layout : undefined;

  const { markdown, fields } = wordsOf(plan, forAgents, agents);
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
  // The body's trace may be kept between builds, so what is noted of the page goes into one of its own.
  const trace = new Trace();
  const traces = [...tracesOf(pieces), trace];
  const noindex = documents.some(({ meta }) => isNoindex(meta)) || traces.some((trace) => trace.noindex);
  const refreshTo = body?.trace.refreshTo ?? own?.resolver.trace.refreshTo;
  const isStub = refreshTo !== undefined && plainTextOf(markdown).text.length < MAX_STUB_LENGTH;
  const isOpen = !noindex && !isStub && url !== NOT_FOUND_URL;
  if (frame && !frame.html.includes(SLOT)) {
    const [message, hint] = [
      "This layout shows no <slot />, so its pages lack their own text.",
      "Add <slot /> where the page goes.",
    ];
    trace.warnings.push({ code: "missing_slot", ...frame.resolver.place(1), message, hint });
  }

  const { robots } = values.page;
  const facts = {
    url,
    title,
    description,
    date: textOf("date"),
    canonical: canonicalUrl(textOf("canonical"), plan, map, info),
    ...visitorFacts(plan, info, trace),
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
    shown: isOpen ? tracesOf({ ...forAgents, body: markdown ? body : undefined }).flatMap(({ assets }) => assets) : [],
    html: () =>
      htmlDocument(context.dress, {
        ...facts,
        lang,
        noindex,
        feed: isOpen ? facts.feed : undefined,
        robots: typeof robots === "string" && noindex === isNoindex({ robots }) ? robots : undefined,
        hasCopy: isOpen && agents.twins,
        css: { components: body?.css ?? "", layout: frame?.css ?? "", page: own?.css ?? "" },
        body: bodyHtml(pieces, title, info),
      }),
  };
}
