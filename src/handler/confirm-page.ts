import { PAGE_STYLE } from "../actions/page-style.ts";
import { CONFIRM_SCRIPT } from "./confirm-script.js";

/** The page that a link for an action opens. It is the same for every link, since no server sees a fragment. */
export function confirmPage(): Response {
  const nonce = crypto.randomUUID();
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<title>Send this request?</title>
<style nonce="${nonce}">${PAGE_STYLE}</style>
<main>
<p class="soft" id="site"></p>
<h1 tabindex="-1">Send this request?</h1>
<div id="content"><noscript>This page needs JavaScript. Nothing has been sent.</noscript></div>
</main>
<script type="module" nonce="${nonce}">${CONFIRM_SCRIPT}</script>
</html>`;
  // The site declares where each action goes, and a form's endpoint may redirect anywhere, so neither is limited here.
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; connect-src *; base-uri 'none'; frame-ancestors 'none'`;
  return new Response(html, {
    headers: {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": policy,
      "x-frame-options": "DENY",
      "cross-origin-opener-policy": "same-origin",
      "x-content-type-options": "nosniff",
      // Under no-referrer, a browser would send a form with "Origin: null".
      "referrer-policy": "strict-origin",
      "cache-control": "no-store",
    },
  });
}
