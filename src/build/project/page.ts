import type { JsonObject } from "../../core/json.ts";
import { Failure } from "../../core/problem.ts";
import { escapeHtml } from "../html/tags.ts";
import { htmlToMarkdown } from "../html/to-markdown.ts";
import { isNoindex, type SourceDocument, textOfKey } from "../input/front-matter.ts";
import { plainTextOf } from "../markdown/plain-text.ts";
import type { OutputFile, Page, Site, SiteInfo } from "../site.ts";
import type { Template } from "../template/parse.ts";
import { type RenderedTemplate, renderTemplate, SLOT } from "../template/render.ts";
import { type Body, tableOfContents } from "./bodies.ts";
import { builtInLayout, htmlDocument } from "./document.ts";
import type { Layouts } from "./layouts.ts";
import { resolveCss, resolveMarkup } from "./markup.ts";
import { composeCopy, fieldList } from "./page-copy.ts";
import { Resolver, type Surroundings, Trace } from "./resolver.ts";
import { fileOf, type PagePlan } from "./routes.ts";
import { NOT_FOUND_URL, stemOf } from "./sources.ts";

/** What every page of a site is rendered with. */
export interface PageSetting extends Surroundings {
  readonly info: SiteInfo;
  readonly agents: Site["agents"];
  /** Absent in a plain folder, whose front matter may name another generator's layouts. */
  readonly layouts?: Layouts;
  readonly icons: readonly string[];
  readonly scope: JsonObject;
  readonly brokenData: ReadonlyMap<string, string>;
}

export interface RenderedPage {
  readonly plan: PagePlan;
  readonly html: OutputFile;
  /** Absent if agents are not to know of the page. */
  readonly page?: Page;
  /** What its own content holds, and what its layout adds. */
  readonly traces: { readonly content: readonly Trace[]; readonly layout: Trace };
  readonly redirectsTo?: string;
}

interface Filled extends Pick<RenderedTemplate, "reads"> {
  /** With its slots still open. */
  readonly html: string;
  readonly css: string;
  readonly resolver: Resolver;
}

function fill(template: Template, scope: JsonObject, plan: PagePlan, setting: PageSetting, trace: Trace): Filled {
  const { html, reads, lineAt } = renderTemplate(template, scope);
  const broken = reads
    .map(({ path: [root, name = ""] }) => root === "data" && setting.brokenData.get(name))
    .find(Boolean);
  if (broken) {
    throw new Failure({
      code: "broken_dependency",
      file: fileOf(plan),
      message: `It shows ${broken}, which is broken.`,
      hint: "Fix that file.",
    });
  }
  const resolver = new Resolver(setting, template.file, plan.url, trace);
  const filled = {
    html: resolveMarkup(html, resolver, lineAt),
    css: resolveCss(template.css, resolver),
    reads,
    resolver,
  };
  if (trace.errors.length > 0) throw new Failure(trace.errors);
  trace.warnings.push(...template.warnings);
  return filled;
}

/** The entry's fields that its templates print whole, and that a visitor therefore sees. */
function printedFields(templates: readonly (Filled | undefined)[]): string[] {
  return templates
    .flatMap((template) => template?.reads ?? [])
    .flatMap(({ path: [root, name = "", ...deeper], printed }) =>
      printed && deeper.length === 0 && (root === "entry" || root === "page") ? [name] : [],
    );
}

/** The first heading, for a page with no title. In a project only a top heading will do. */
export function headingTitle(markdown: string, anyLevel: boolean): string | undefined {
  const inHtml = /^[^#]*?<h1[\s>].*?<\/h1>/is.exec(markdown)?.[0].replace(/^.*(?=<h1)/is, "");
  if (inHtml && anyLevel) return plainTextOf(inHtml).text || undefined;
  return plainTextOf(markdown).headings.find(({ level }) => anyLevel || level === 1)?.text;
}

/** `body` is the page's Markdown or its entry's, and `entry` is that entry as templates see it. */
export function renderPage(
  plan: PagePlan,
  body: Body | undefined,
  entry: JsonObject | null,
  setting: PageSetting,
): RenderedPage {
  const { url, route, template, collection } = plan;
  const { info, agents, map } = setting;
  const documents: SourceDocument[] = plan.entry ? [plan.entry.document, route] : [route];
  const textOf = (key: string): string | undefined =>
    documents.map((document) => textOfKey(document, key)).find(Boolean);
  const pageValue = { ...route.meta, ...(body && { toc: tableOfContents(body) }), ...entry, url };
  const scope = { ...setting.scope, page: pageValue, entry };
  const [ownTrace, layoutTrace] = [new Trace(), new Trace()];

  const own = template && fill(template, scope, plan, setting, ownTrace);
  const markdown =
    body?.copy ??
    htmlToMarkdown(own?.html.replaceAll(SLOT, "") ?? "", route.file, (to) => own?.resolver.absolute(to) ?? to);
  const lastResort = map.isPlainFolder && url !== "/" ? stemOf(url) : info.title;
  const title = textOf("title") ?? headingTitle(markdown, map.isPlainFolder) ?? lastResort;

  const choice = setting.layouts?.choose(documents) ?? "built_in";
  const layout = typeof choice === "string" ? undefined : fill(choice, scope, plan, setting, layoutTrace);
  const heading = choice === "built_in" && !/<h1[\s>]/.test(body?.html ?? "") ? `<h1>${escapeHtml(title)}</h1>\n` : "";
  const content = own
    ? own.html.split(SLOT).join(body?.html ?? "")
    : `<article class="prose">${heading}${body?.html}</article>`;
  const framed = layout?.html.split(SLOT).join(content) ?? (choice === "none" ? content : builtInLayout(info, content));

  const traces = { content: body ? [body.trace, ownTrace] : [ownTrace], layout: layoutTrace };
  const noindex =
    documents.some(({ meta }) => isNoindex(meta)) || [...traces.content, layoutTrace].some((trace) => trace.noindex);
  const refreshTo = traces.content.find((trace) => trace.refreshTo)?.refreshTo;
  const redirectsTo = refreshTo && plainTextOf(markdown).text.length < 300 ? refreshTo : undefined;
  const isForAgents = !noindex && !redirectsTo && url !== NOT_FOUND_URL;

  const meta = plan.entry?.document.meta ?? {};
  const declared = agents.content ? (collection?.fields ?? []).map(({ name }) => name) : [];
  const fields = fieldList(meta, [...declared, ...printedFields([own, layout])]);
  const [description, date] = [textOf("description"), textOf("date")];
  const { robots } = pageValue as JsonObject;
  return {
    plan,
    traces,
    redirectsTo: noindex ? undefined : redirectsTo,
    page: isForAgents
      ? { url, title, description, date, collection: collection?.name, markdown: composeCopy(title, markdown, fields) }
      : undefined,
    html: htmlDocument(info, setting.icons, {
      url,
      title,
      description,
      noindex,
      canonical: textOf("canonical"),
      robots: typeof robots === "string" && noindex === isNoindex({ robots }) ? robots : undefined,
      hasCopy: isForAgents && agents.twins,
      css: { layout: layout?.css ?? "", page: own?.css ?? "" },
      body: framed,
    }),
  };
}
