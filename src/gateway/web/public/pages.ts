import { html } from "hono/html";
import { asOfToday } from "../../../core/fields/calendar.ts";
import type { Field } from "../../../core/fields/types.ts";
import type { StringKey } from "../../../core/guest-pages.ts";
import { isList, isObject, type JsonObject } from "../../../core/json.ts";
import type { ApiError } from "../../base/errors.ts";
import type { GuestWords } from "../../kinds/inbox/guest-words.ts";
import type { RequestRow } from "../../kinds/inbox/request-row.ts";
import { guestStatusOf, isCancellable } from "../../kinds/inbox/status.ts";
import { type ControlWords, fieldRows } from "../pages/controls.ts";
import { type Html, LEAVING_FORM_HEADERS, type PageOptions, pageResponse } from "../pages/document.ts";
import { fieldFaults, generalFault } from "./guest-faults.ts";

/**
 * The hidden field that keeps the site's address while a visitor corrects a form. No field of a site can have this
 * name.
 */
export const BACK_FIELD = "foyer:back";
const MAX_SHOWN_FIELDS = 100;
const MAX_ADDRESS_LENGTH = 2000;

const TICK = html`<svg class="tick" viewBox="0 0 48 48" aria-hidden="true"><circle cx="24" cy="24" r="24"/><path d="m15 25 6 6 12-14"/></svg>`;

/** What every page for a guest is made from. */
export interface GuestView {
  readonly words: GuestWords;
  readonly fields: readonly Field[];
  /** Where the browser came from. It stands in for the site's address, if the action has none. */
  readonly referrer?: URL;
}

export function siteAddress(text: string | null | undefined): URL | undefined {
  const isAddress = text && text.length <= MAX_ADDRESS_LENGTH && /^https?:\/\//.test(text) && URL.canParse(text);
  return isAddress ? new URL(text) : undefined;
}

function backLink({ words, referrer }: GuestView): Html {
  const site = siteAddress(words.pages.site_url) ?? referrer;
  if (!site) return html`<span class="soft">${words.say("back_button")}</span>`;
  // Any page can post a form here, so a link to the referrer never carries the site's name.
  const name = (site !== referrer && words.pages.site_name) || site.host;
  return html`<a class="button" href="${site.href}">${words.say("back", { site: name })}</a>`;
}

function guestPage({ words }: GuestView, heading: StringKey, body: Html, options: PageOptions): Promise<Response> {
  const { site_name: siteName } = words.pages;
  return pageResponse(
    [words.say(heading), siteName].filter(Boolean).join(" · "),
    html`<main class="sheet guest">
      ${(siteName || words.title) && html`<header>${siteName && html`<p class="brand">${siteName}</p>`}<p class="soft">${words.title}</p></header>`}
      <h1>${(heading === "new_heading" || heading === "confirmed_heading") && TICK}${words.say(heading)}</h1>
      ${body}
    </main>`,
    { status: options.status, headers: options.headers, lang: words.lang },
  );
}

function factList(facts: readonly (readonly [label: string, text: string])[]): Html {
  return html`<dl class="facts">${facts.map(([label, text]) => html`<div><dt>${label}</dt><dd>${text}</dd></div>`)}</dl>`;
}

function referenceBox({ words }: GuestView, reference: string): Html {
  return html`<div><p class="hint">${words.say("reference")}</p><p class="reference">${reference}</p></div>`;
}

/** For a repeat from another client, which learns the reference and nothing else. */
export function receivedPage(view: GuestView, reference: string): Promise<Response> {
  const body = html`<p>${view.words.say("new_text")}</p>${referenceBox(view, reference)}<p>${backLink(view)}</p>`;
  return guestPage(view, "new_heading", body, {});
}

/** The receipt, which later shows the answer. `error` is why a cancellation failed. */
export function statusPage(
  view: GuestView,
  request: RequestRow,
  cancelUrl: string,
  error?: ApiError,
): Promise<Response> {
  const { words, fields } = view;
  const { status, message } = guestStatusOf(request);
  const input: JsonObject = JSON.parse(request.input);
  const facts = Object.entries(input).map(([name, value]) => {
    const field = fields.find((known) => known.name === name);
    return [words.label(name), words.value(field, value)] as const;
  });
  const body = html`
    ${error && html`<p class="notice bad" role="alert">${words.say("cannot_cancel")}</p>`}
    <p>${words.say(`${status}_text`)} ${status === "new" && words.say("keep_page")}</p>
    ${message && html`<p class="notice message">${message}</p>`}
    ${referenceBox(view, request.reference)}
    ${facts.length > 0 && html`<h2>${words.say("your_request")}</h2>${factList(facts)}`}
    <p>${backLink(view)}</p>
    ${
      isCancellable(request) &&
      html`<details><summary>${words.say("cancel")}</summary>
        <form method="post" action="${cancelUrl}"><p><button class="danger">${words.say("cancel_confirm")}</button></p></form>
      </details>`
    }`;
  return guestPage(view, `${status}_heading`, body, error ?? {});
}

/** For a request's address that cannot be shown. */
export function missingPage(view: GuestView, error: ApiError): Promise<Response> {
  const isUnknown = error.status === 404;
  const text = isUnknown ? "unknown_text" : (generalFault(error, []) ?? "try_again");
  const body = html`<p>${view.words.say(text)}</p><p>${backLink(view)}</p>`;
  return guestPage(view, isUnknown ? "unknown_heading" : "unavailable_heading", body, error);
}

function nearestSlots({ words, fields }: GuestView, { details }: ApiError): Html | undefined {
  const slots = isList(details?.nearest) ? details.nearest.filter(isObject) : [];
  const nameOf = (slot: JsonObject): string =>
    fields
      .filter(({ name }) => Object.hasOwn(slot, name))
      .map((field) => words.value(field, slot[field.name]))
      .join(", ");
  if (slots.length === 0) return undefined;
  return html`<p>${words.say("nearest_free")}</p><ul>${slots.map((slot) => html`<li>${nameOf(slot)}</li>`)}</ul>`;
}

function controlWords(words: GuestWords): ControlWords {
  return {
    label: (name) => words.label(name),
    formatHint: ({ type, enum: choices }) => {
      if (type.startsWith("object")) return words.say("as_json");
      return type.endsWith("[]") && !choices ? words.say("one_per_line") : "";
    },
    optional: words.say("optional"),
    yes: words.say("yes"),
    no: words.say("no"),
  };
}

/**
 * Shows the form again, filled in. A value with no control, as when the action is gone, is shown as text that the
 * visitor can copy.
 */
export function refusedPage(
  view: GuestView,
  error: ApiError,
  typed: URLSearchParams,
  input: JsonObject | undefined,
): Promise<Response> {
  const { words, fields, referrer } = view;
  const faults = fieldFaults(words, error, fields, input);
  const general = generalFault(error, fields);
  const links = fields.flatMap(({ name }, index) =>
    faults.has(name) ? html`<li><a href="#field-${index}">${words.label(name)}: ${faults.get(name)}</a></li>` : [],
  );
  const others = [...typed]
    .filter(([name, text]) => text && !fields.some((field) => field.name === name))
    .slice(0, MAX_SHOWN_FIELDS)
    .map(([name, text]) => [words.label(name), text] as const);
  const body = html`<form method="post">
    <input type="hidden" name="${BACK_FIELD}" value="${referrer?.href}">
    <div class="notice bad" role="alert">
      ${general && html`<p>${words.say(general)}</p>`}${nearestSlots(view, error)}${links.length > 0 && html`<ul>${links}</ul>`}
    </div>
    ${fieldRows(fields.map(asOfToday), typed, faults, controlWords(words))}
    ${others.length > 0 && html`<h2>${words.say(fields.length > 0 ? "left_out" : "what_you_typed")}</h2>${factList(others)}`}
    <p class="buttons">${fields.length > 0 && html`<button class="primary">${words.say("send_again")}</button>`} ${backLink(view)}</p>
  </form>`;
  return guestPage(view, error.status >= 500 ? "unsure_heading" : "not_sent_heading", body, {
    status: error.status,
    // Back from the receipt leads here. A browser that was not allowed to keep the page would show an error.
    headers: {
      ...error.headers,
      ...(words.pages.success_url && LEAVING_FORM_HEADERS),
      "cache-control": "private, no-cache",
    },
  });
}
