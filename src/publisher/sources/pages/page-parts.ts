import type { Body } from "../../convert/markdown/converter.ts";
import { escapeHtml } from "../../html/tags.ts";
import type { SiteInfo } from "../../site/site.ts";
import { SLOT } from "../../template/render.ts";
import { builtInLayout } from "../../theme/layouts.ts";
import type { Navigation, Place } from "../../theme/navigation.ts";
import type { FilledTemplate } from "./fill-template.ts";

/** A page's parts, from the inside out. A page has a Markdown body, a route's template, or both. */
export interface Parts {
  readonly body?: Body;
  readonly route?: FilledTemplate;
  readonly layout?: FilledTemplate;
  readonly hasBuiltInLayout: boolean;
}

export function fillSlots(template: FilledTemplate, content: string): string {
  return template.html.split(SLOT).join(content);
}

export function bodyHtml(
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
    ? builtInLayout(info, { content, headings: body?.headings ?? [], ...place }, navigation)
    : content;
}
