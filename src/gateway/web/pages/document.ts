import { hash } from "node:crypto";
import { html, raw } from "hono/html";
import { STYLE } from "./style.ts";

export type Html = ReturnType<typeof html>;

/** The only script. It shows times in the browser's zone, and makes a double-click on a button count as one press. */
const SCRIPT_TEXT = `addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.preventDefault());
for (const time of document.querySelectorAll("time[datetime]"))
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });`;

// This is kept out of a tagged template, where the bundler would need a runtime helper to escape the closing tag.
const SCRIPT = raw(`<script>${SCRIPT_TEXT}</script>`);

const HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "content-security-policy": [
    "default-src 'none'",
    `style-src 'sha256-${hash("sha256", STYLE, "base64")}'`,
    `script-src 'sha256-${hash("sha256", SCRIPT_TEXT, "base64")}'`,
    "img-src data:",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; "),
};

/** For a page whose form ends in a redirect to another site. Browsers hold each step of that to `form-action`. */
export const LEAVING_FORM_HEADERS = {
  "content-security-policy": HEADERS["content-security-policy"].replace("form-action 'self'; ", ""),
};

export interface PageOptions {
  readonly status?: number;
  readonly headers?: Record<string, string>;
  readonly lang?: string;
}

/** A whole page that loads nothing else. */
export async function pageResponse(
  title: string,
  body: Html,
  { status = 200, headers, lang = "en" }: PageOptions = {},
): Promise<Response> {
  const page = await html`<!doctype html>
<html lang="${lang}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<title>${title}</title>
<link rel="icon" href="data:,">
<style>${raw(STYLE)}</style>
<body>${body}${SCRIPT}</body>
</html>`;
  return new Response(String(page), { status, headers: { ...HEADERS, ...headers } });
}
