import { createHash } from "node:crypto";
import { html, raw } from "hono/html";
import type { Json } from "../core/json.ts";
import { quote } from "../core/text.ts";
import { type ActionRequest, descriptionOf, REPEAT_WARNING, valuesOf } from "./request.ts";

type Markup = ReturnType<typeof html>;

const STYLE = `
:root { color-scheme: light dark; --page: #f4f2ee; --card: #fff; --ink: #1d1c1a; --soft: #5d5953; --line: #dcd8d0; --accent: #1f5c45; --on-accent: #fff; --warn: #fdf0d2; }
@media (prefers-color-scheme: dark) {
  :root { --page: #151514; --card: #20201e; --ink: #efede8; --soft: #b0aca3; --line: #3d3c38; --accent: #8fd3b4; --on-accent: #10231b; --warn: #483813; }
}
* { box-sizing: border-box; }
body { margin: 0; padding: clamp(.75rem, 6vw, 4rem) .75rem; background: var(--page); color: var(--ink); font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
main { max-width: 36rem; margin: auto; padding: clamp(1.25rem, 5vw, 2.25rem); background: var(--card); border: 1px solid var(--line); border-radius: .75rem; }
h1 { margin: .25rem 0 .75rem; font-size: 1.6rem; line-height: 1.2; }
h2 { margin: 1.5rem 0 .35rem; color: var(--soft); font-size: .875rem; font-weight: 600; }
p, dl, dd, blockquote { margin: 0; }
blockquote { padding-left: .75rem; border-left: 3px solid var(--line); }
dl div { display: grid; grid-template-columns: 1fr 2fr; gap: 1rem; padding: .5rem 0; border-top: 1px solid var(--line); }
dl { border-bottom: 1px solid var(--line); }
dt, .soft { color: var(--soft); }
.soft { font-size: .875rem; }
dd, blockquote { white-space: pre-wrap; overflow: hidden; }
[role=alert] { margin-top: 1.5rem; padding: .75rem 1rem; background: var(--warn); border-radius: .5rem; }
form { display: flex; flex-wrap: wrap; gap: .75rem; margin: 1.75rem 0 1rem; }
button { flex: 1 1 8rem; padding: .75rem; border: 1px solid var(--soft); border-radius: .5rem; background: none; color: inherit; font: inherit; font-weight: 600; cursor: pointer; }
button[value=send] { border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
button:focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
`;

export const PAGE_HEADERS = {
  "content-security-policy": `default-src 'none'; style-src 'sha256-${createHash("sha256").update(STYLE).digest("base64")}'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'`,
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
<main><p class="soft">Foyer, on this computer</p><h1>${title}</h1>${body}</main>
</html>`;
}

/** Plain text as it is. Anything else as JSON, so that no character can hide. */
function shown(value: Json): string {
  const quoted = quote(value);
  return typeof value === "string" && value.trim() !== "" && quoted === `"${value}"` ? value : quoted;
}

export function questionPage(request: ActionRequest, repeatsUnknown: boolean): Markup {
  const { action } = request;
  const { host, href } = new URL(action.endpoint);
  const rows = valuesOf(request).map(([name, value]) => html`<div><dt>${name}</dt><dd>${shown(value)}</dd></div>`);
  return page(
    "Send this request?",
    html`<p>Your agent wants to run <strong>${action.name}</strong>. Nothing has been sent for this call.</p>
<h2>The site describes it as</h2>
<blockquote>${shown(descriptionOf(action))}</blockquote>
<h2>It goes to</h2>
<p><strong>${host}</strong></p>
<p class="soft">${href}</p>
<h2>It holds</h2>
${rows.length > 0 ? html`<dl>${rows}</dl>` : html`<p>No values.</p>`}
${repeatsUnknown && html`<p role="alert">${REPEAT_WARNING}</p>`}
<form method="post">
<button name="decision" value="do not send">Do not send</button>
<button name="decision" value="send">Send</button>
</form>
<p class="soft">This page works once, and only while your agent is waiting.</p>`,
  );
}

export function answeredPage(agreed: boolean): Markup {
  return agreed
    ? page("You agreed", html`<p>Your agent will be told how the request went. You can close this page.</p>`)
    : page("Not sent", html`<p>Your agent will be told that you did not agree. You can close this page.</p>`);
}

export function closedPage(): Markup {
  return page(
    "This question is closed",
    html`<p>It was answered before, or your agent stopped waiting. Nothing was sent just now. Ask your agent what happened.</p>`,
  );
}
