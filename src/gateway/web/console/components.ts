import { html } from "hono/html";
import type { JsonObject } from "../../../core/json.ts";
import { quote } from "../../../core/text.ts";
import type { Paginated } from "../../../sdk/wire/common.ts";
import type { Html } from "../pages/document.ts";
import { linkTo, withoutNotice } from "./page.ts";

export const BRAND = html`<p class="brand"><svg viewBox="0 0 18 22" aria-hidden="true"><path d="M0 22V9a9 9 0 0 1 18 0v13h-5V9a4 4 0 0 0-8 0v13z"/></svg>Foyer</p>`;

export function heading(title: string, about: string | Html, aside?: Html | false): Html {
  return html`<div class="heading"><h1>${title}</h1><p class="soft">${about}</p>${aside}</div>`;
}

export function badge(text: string | number, tone: "good" | "warn" | "bad" | "" = ""): Html {
  return html`<span class="badge ${tone}">${text}</span>`;
}

export function time(iso: string): Html {
  return html`<time datetime="${iso}">${iso.slice(0, 16).replace("T", " ")} UTC</time>`;
}

/** Says what the person has just decided. For a moment, it also keeps the page's buttons from being pressed. */
export function decidedNotice(words: string | Html, tone: "good" | "warn" = "good"): Html {
  return html`<p class="notice decided ${tone}" role="status">${words}</p>`;
}

export function emptyCard(title: string, advice: string | Html): Html {
  return html`<div class="card empty"><h2>${title}</h2><p class="soft">${advice}</p></div>`;
}

/** Labelled values. One with nothing to say is left out. */
export function facts(entries: readonly (readonly [label: string, value: string | Html | false | undefined])[]): Html {
  return html`<dl class="facts">${entries.map(([label, value]) => value && html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;
}

/** JSON with a line for each field, and every invisible character spelt out. */
export function exactJson(value: JsonObject): Html {
  const lines = Object.entries(value).map(([name, member = null]) => `\n  ${quote(name)}: ${quote(member)}`);
  return html`<pre>{${lines.join(",")}${lines.length > 0 && "\n"}}</pre>`;
}

export function filterSelect(
  label: string,
  name: string,
  options: readonly (readonly [value: string, label: string])[],
  chosen = "",
): Html {
  // A filter from a link stays in force, even if it is not among the usual choices.
  const all = options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen]];
  return html`<label>${label}<select name="${name}">${all.map(
    ([value, text]) => html`<option value="${value}" ${value === chosen ? "selected" : ""}>${text}</option>`,
  )}</select></label>`;
}

export function pager(name: string, query: URLSearchParams, { next_cursor: next }: Paginated<unknown>): Html | false {
  const from = (cursor?: string): string => linkTo(name, { ...withoutNotice(query), cursor });
  const isFirst = !query.get("cursor");
  return (
    (!isFirst || next !== undefined) &&
    html`<nav class="buttons" aria-label="Pages">
      ${!isFirst && html`<a class="button" href="${from()}">Newest</a>`}
      ${next && html`<a class="button" rel="next" href="${from(next)}">Older</a>`}</nav>`
  );
}
