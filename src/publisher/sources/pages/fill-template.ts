import { childOf, isList, isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { Failure } from "../../../core/problem.ts";
import { emptyRenderLog } from "../../markup/render-log.ts";
import { resolveCss, resolveMarkup } from "../../markup/resolve-tags.ts";
import { type LinkContext, Resolver } from "../../markup/resolver.ts";
import type { AppliedSheet } from "../../styles/cascade.ts";
import { hiddenRanges } from "../../styles/hidden-ranges.ts";
import { mistypedNames } from "../../template/mistyped-names.ts";
import type { Template } from "../../template/parse.ts";
import { type RenderedTemplate, renderTemplate } from "../../template/render.ts";
import { fileOf, type PagePlan } from "./plan.ts";

/** A template rendered for one page, with its links resolved. */
export interface FilledTemplate {
  /** It still has a `SLOT` wherever the page's content goes. */
  readonly html: string;
  readonly css: string;
  readonly resolver: Resolver;
  /** Tells what a visitor sees of the entry: which fields are printed whole, and whether its text is shown. */
  visibleParts(sheets: readonly AppliedSheet[]): VisibleParts;
}

interface VisibleParts {
  readonly fields: readonly string[];
  readonly hasSlot: boolean;
}

export interface FillContext extends LinkContext {
  /** The data files that could not be read, by name. */
  readonly brokenData: ReadonlyMap<string, string>;
}

export function fillTemplate(
  template: Template,
  scope: JsonObject,
  plan: PagePlan,
  context: FillContext,
): FilledTemplate {
  const rendered = renderTemplate(template, scope);
  const log = emptyRenderLog();
  for (const [root, name = ""] of rendered.reads.values()) {
    const brokenFile = root === "data" && !childOf(scope.data, name) && context.brokenData.get(name);
    if (!brokenFile) continue;
    const message = `It shows ${brokenFile}, which is broken.`;
    throw new Failure({ code: "broken_dependency", file: fileOf(plan), message, hint: "Fix that file." });
  }
  // A layout serves other collections too, so only a route must fit its own.
  const entries = template === plan.template && plan.collection && childOf(scope.collections, plan.collection.name);
  log.warnings.push(...mistypedNames(template, rendered, isList(entries) ? () => fieldsOf(entries) : undefined));

  const resolver = new Resolver(context, template.file, plan.url, log);
  const html = resolveMarkup(rendered.html, resolver, rendered.lineAt);
  const css = resolveCss(template.css, resolver);
  if (log.errors.length > 0) throw new Failure(log.errors);
  log.warnings.push(...template.warnings);
  return { html, css, resolver, visibleParts: (sheets) => visiblePartsOf(rendered, sheets) };
}

const knownFields = new WeakMap<readonly Json[], ReadonlySet<string>>();

/** Every field that any of the entries has. It is found once, though each entry's page may ask. */
function fieldsOf(entries: readonly Json[]): ReadonlySet<string> {
  const fields = knownFields.get(entries) ?? new Set(entries.filter(isObject).flatMap((entry) => Object.keys(entry)));
  knownFields.set(entries, fields);
  return fields;
}

function visiblePartsOf({ html, parts, reads }: RenderedTemplate, sheets: readonly AppliedSheet[]): VisibleParts {
  const hidden = hiddenRanges(html, sheets);
  const visible = parts.filter(
    (part) => part.node.kind !== "text" && !hidden.some(({ start, end }) => start <= part.start && part.start < end),
  );
  const fields = visible.flatMap(({ node }) => {
    const [root, name = "", ...deeper] = reads.get(node) ?? [];
    return deeper.length === 0 && (root === "entry" || root === "page") ? [name] : [];
  });
  return { fields, hasSlot: visible.some(({ node }) => node.kind === "slot") };
}
