import { createHash } from "node:crypto";
import { html, raw } from "hono/html";
import { sentValues } from "../format/action-body.ts";
import type { BrowserVerdict } from "./browser-question.ts";
import { PAGE_STYLE } from "./page-style.ts";
import { fieldList, type Markup, readable } from "./readable-value.ts";
import { type ActionRequest, descriptionOf, REPEAT_WARNING } from "./request.ts";

/** What a page says once its question has ended. */
export interface Notice {
  readonly title: string;
  readonly text: string;
}

const CLOSED = "This question is closed";

/** Shown when the verdict is no longer known, so it makes no claim about what was sent. */
const FORGOTTEN: Notice = { title: CLOSED, text: "This page can no longer be answered. Ask your agent what happened." };

export function noticeOf(verdict: BrowserVerdict | undefined): Notice {
  switch (verdict?.kind) {
    case undefined:
      return FORGOTTEN;
    case "yes":
      return { title: "You agreed", text: "Your agent is told how the request went. You can close this page." };
    case "no":
      return { title: "Not sent", text: "Your agent is told that you did not agree. You can close this page." };
    case "closed":
      return { title: CLOSED, text: "The page was closed with no answer, so nothing was sent for this call." };
    default:
      return { title: CLOSED, text: "Your agent stopped waiting, so nothing was sent for this call." };
  }
}

// The open stream tells the server that the page is still there, and tells the page when its call has ended.
// The notice is shown in place, because the server may have stopped with the call.
const SCRIPT = `
let events;
function show({ title, text }) {
  events.close();
  document.title = title + " · Foyer";
  const heading = document.querySelector("h1");
  heading.textContent = title;
  heading.focus();
  document.querySelector("#content").textContent = text;
}
addEventListener("pageshow", () => {
  events = new EventSource(location.pathname + "/events");
  events.onmessage = ({ data }) => show(JSON.parse(data));
  events.onerror = () => show(${JSON.stringify(FORGOTTEN)});
});
addEventListener("pagehide", () => events.close());
addEventListener("submit", () => events.close());
`;

function hashOf(source: string): string {
  return `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
}

export const PAGE_HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    `style-src ${hashOf(PAGE_STYLE)}`,
    `script-src ${hashOf(SCRIPT)}`,
    "connect-src 'self'",
    "form-action 'self'",
    "frame-ancestors 'none'",
    "base-uri 'none'",
  ].join("; "),
  "cache-control": "no-store",
  // Under no-referrer, a browser would send the form with "Origin: null".
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

function page(title: string, body: Markup): Markup {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · Foyer</title>
<style>${raw(PAGE_STYLE)}</style>
<main><p class="soft">Foyer, on this computer</p><h1 tabindex="-1">${title}</h1><div id="content">${body}</div></main>
</html>`;
}

export function questionPage(request: ActionRequest, repeatsUnknown: boolean): Markup {
  const { action, site, cancels } = request;
  const { host, href } = new URL(action.endpoint);
  const values = sentValues(request.action, request.input);
  return page(
    cancels ? "Send this cancellation?" : "Send this request?",
    html`<p>Your agent wants to ${cancels ? "cancel a request that was sent through" : "run"} <strong>${action.name}</strong>. Nothing has been sent for this call.</p>
${site !== undefined && html`<h2>The site is</h2><p>${readable(site)}</p>`}
${
  !cancels &&
  html`<h2>The site describes it as</h2>
<blockquote>${readable(descriptionOf(action))}</blockquote>`
}
<h2>It goes to</h2>
<p><strong>${host}</strong></p>
<p class="soft">${href}</p>
<h2>It holds</h2>
${values.length > 0 ? fieldList(values) : html`<p>No values.</p>`}
${repeatsUnknown && html`<p role="alert">${REPEAT_WARNING}</p>`}
<form method="post">
<button name="decision" value="do not send">Do not send</button>
<button name="decision" value="send">Send</button>
</form>
<p class="soft">This page works once, and only while your agent is waiting. Closing it sends nothing.</p>
${raw(`<script>${SCRIPT}</script>`)}`,
  );
}

export function noticePage(verdict: BrowserVerdict | undefined): Markup {
  const { title, text } = noticeOf(verdict);
  return page(title, html`<p>${text}</p>`);
}
