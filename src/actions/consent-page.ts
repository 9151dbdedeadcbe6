import { createHash } from "node:crypto";
import { html, raw } from "hono/html";
import { sentValues } from "../format/action-body.ts";
import type { BrowserVerdict } from "./browser-question.ts";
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

const STYLE = `
:root { color-scheme: light dark; --page: #f4f2ee; --card: #fff; --ink: #1d1c1a; --soft: #5d5953; --line: #dcd8d0; --accent: #1f5c45; --on-accent: #fff; --warn: #fdf0d2; }
@media (prefers-color-scheme: dark) {
  :root { --page: #151514; --card: #20201e; --ink: #efede8; --soft: #b0aca3; --line: #3d3c38; --accent: #8fd3b4; --on-accent: #10231b; --warn: #483813; }
}
* { box-sizing: border-box; }
body { margin: 0; padding: clamp(.75rem, 6vw, 4rem) .75rem; background: var(--page); color: var(--ink); font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
main { max-width: 36rem; margin: auto; padding: clamp(1.25rem, 5vw, 2.25rem); background: var(--card); border: 1px solid var(--line); border-radius: .75rem; }
h1 { margin: .25rem 0 .75rem; font-size: 1.6rem; line-height: 1.2; outline: 0; }
h2 { margin: 1.5rem 0 .35rem; color: var(--soft); font-size: .875rem; font-weight: 600; }
p, dl, dd, blockquote { margin: 0; }
blockquote { padding-left: .75rem; border-left: 3px solid var(--line); }
dl div { display: grid; grid-template-columns: 1fr 2fr; gap: 1rem; padding: .5rem 0; border-top: 1px solid var(--line); }
dl { border-bottom: 1px solid var(--line); }
dt, .soft { color: var(--soft); }
.soft { font-size: .875rem; }
dd, blockquote { white-space: pre-wrap; overflow-x: auto; }
dd dl, dd dl div { display: block; border: 0; padding: 0; }
dd dd { padding-left: .75rem; }
dd ul { margin: 0; padding-left: 1.1rem; }
mark { padding: 0 .25rem; border-radius: .25rem; background: var(--warn); color: inherit; font-size: .75rem; }
[role=alert] { margin-top: 1.5rem; padding: .75rem 1rem; background: var(--warn); border-radius: .5rem; }
form { display: flex; flex-wrap: wrap; gap: .75rem; margin: 1.75rem 0 1rem; }
button { flex: 1 1 8rem; padding: .75rem; border: 1px solid var(--soft); border-radius: .5rem; background: none; color: inherit; font: inherit; font-weight: 600; cursor: pointer; }
button[value=send] { border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
button:focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
`;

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
    `style-src ${hashOf(STYLE)}`,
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
<style>${raw(STYLE)}</style>
<main><p class="soft">Foyer, on this computer</p><h1 tabindex="-1">${title}</h1><div id="content">${body}</div></main>
</html>`;
}

export function questionPage(request: ActionRequest, repeatsUnknown: boolean): Markup {
  const { action, site } = request;
  const { host, href } = new URL(action.endpoint);
  const values = sentValues(request.action, request.input);
  return page(
    "Send this request?",
    html`<p>Your agent wants to run <strong>${action.name}</strong>. Nothing has been sent for this call.</p>
${site !== undefined && html`<h2>The site is</h2><p>${readable(site)}</p>`}
<h2>The site describes it as</h2>
<blockquote>${readable(descriptionOf(action))}</blockquote>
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
