import { html } from "hono/html";
import { labelOf } from "../../../core/fields/form.ts";
import type { Receipt } from "../../../sdk/wire/inbox.ts";
import type { ApiError } from "../../base/errors.ts";
import type { Definition } from "../../catalog/action-kind.ts";
import { controls } from "../pages/controls.ts";
import { type Html, pageResponse } from "../pages/document.ts";
import { formFields } from "../pages/form-input.ts";

/**
 * The hidden field that keeps the site's address while a visitor corrects a form. No field of a site can have this
 * name.
 */
export const BACK_FIELD = "foyer:back";
const MAX_SHOWN_FIELDS = 100;

export function siteAddress(text: string | null | undefined): URL | undefined {
  return text && /^https?:\/\//.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}

function backLink(site: URL | undefined): Html {
  return site
    ? html`<a class="button" href="${site.href}">Back to ${site.host}</a>`
    : html`<span class="soft">Your browser’s Back button returns to the site.</span>`;
}

export function receivedPage({ reference }: Receipt, site: URL | undefined): Promise<Response> {
  return pageResponse(
    "Request received",
    html`<main class="sheet centred">
      <svg class="tick" viewBox="0 0 48 48" aria-hidden="true"><circle cx="24" cy="24" r="24"/><path d="m15 25 6 6 12-14"/></svg>
      <h1>Request received</h1>
      <p class="soft">Thank you. Quote this reference if you get in touch.</p>
      <p class="reference">${reference}</p>
      <p>${backLink(site)}</p>
    </main>`,
  );
}

/**
 * Shows the form again, filled in. A value with no control, as when the action is gone, is shown as text that the
 * visitor can copy.
 */
export function refusedPage(
  error: ApiError,
  action: Definition | undefined,
  typed: URLSearchParams,
  site: URL | undefined,
): Promise<Response> {
  const fields = action ? formFields(action) : [];
  const others = [...typed]
    .filter(([name, text]) => text && !fields.some((field) => field.name === name))
    .slice(0, MAX_SHOWN_FIELDS);
  const heading = error.status >= 500 ? "Your request is not confirmed" : "Your request was not sent";
  return pageResponse(
    heading,
    html`<main class="sheet">
      ${action && html`<p class="eyebrow">${action.title ?? labelOf(action.name)}</p>`}
      <h1>${heading}</h1>
      <form method="post">
        <input type="hidden" name="${BACK_FIELD}" value="${site?.href}">
        ${controls(fields, typed, error)}
        ${
          others.length > 0 &&
          html`<h2>${fields.length > 0 ? "Left out of this form" : "What you typed"}</h2>
          <dl class="facts">${others.map(([name, text]) => html`<div><dt>${labelOf(name)}</dt><dd>${text}</dd></div>`)}</dl>`
        }
        <p class="buttons">${fields.length > 0 && html`<button class="primary">Send again</button>`} ${backLink(site)}</p>
      </form>
    </main>`,
    error,
  );
}
