// The page that a link for an action opens. It checks the link against what the site declares, and sends on a press.

import { html } from "hono/html";
import { fieldList, type Markup, readable } from "../../actions/readable-value.ts";
import { labelOf } from "../../core/fields/form.ts";
import { childOf, isObject, type JsonObject } from "../../core/json.ts";
import { type Action, readPublishedAction } from "../../format/action.ts";
import { checkInput, sentValues } from "../../format/action-body.ts";
import { type ActionLink, parseLinkFragment } from "../../format/action-link.ts";
import { actionsIn } from "../../format/actions-file.ts";
import { ACTIONS_PATH, CONFIRM_PATH } from "../../format/paths.ts";
import { HANDED_OVER, sendForm, sendJson, UNKNOWN } from "./send.ts";
import { claim, type Report, reportFor, saveReport } from "./sent-links.ts";

/** Another page could put this one under the second click of a double click, so Send waits for this long. */
const ARMING_MS = 600;
const ASK_AGAIN = "Nothing has been sent. Ask your assistant for a new link.";

function show(title: string, content: Markup): void {
  const heading = document.querySelector("h1");
  const body = document.querySelector("#content");
  if (!heading || !body) return;
  document.title = title;
  heading.textContent = title;
  body.innerHTML = String(content);
  heading.focus();
}

function refuse(reason: string, details: readonly string[] = []): void {
  show("Not sent", html`<p>${reason}</p>${details.map((detail) => html`<p role="alert">${detail}</p>`)}`);
}

function readableReply(reply: string): Markup {
  try {
    const value: unknown = JSON.parse(reply);
    if (isObject(value)) return readable(value);
  } catch {
    // It is shown as the text that it is.
  }
  return html`<blockquote>${readable(reply)}</blockquote>`;
}

function showReport({ title, text, reply }: Report): void {
  show(title, html`<p>${text}</p>${reply && html`<h2>The site's reply</h2>${readableReply(reply)}`}`);
}

async function declaredAction(name: string): Promise<Action | undefined> {
  const root = location.pathname.slice(0, -CONFIRM_PATH.length);
  const response = await fetch(location.origin + root + ACTIONS_PATH, { cache: "no-cache" });
  if (response.status === 404) return undefined;
  const item = actionsIn(await response.json()).find((published) => childOf(published, "name") === name);
  const action = item === undefined ? undefined : readPublishedAction(item);
  return typeof action === "string" ? undefined : action;
}

async function send(action: Action, input: JsonObject, key: string): Promise<void> {
  const isForm = action.encoding === "form";
  // The link is marked before the request leaves, so a reload at any moment cannot send it again.
  if (!(await claim(key, isForm ? HANDED_OVER : UNKNOWN))) return showReport((await reportFor(key)) ?? UNKNOWN);
  show("Sending…", html`<p>Waiting for ${new URL(action.endpoint).host}.</p>`);
  if (isForm) return sendForm(action, input);
  const report = await sendJson(action, input, key);
  showReport(report);
  // If this fails, a reload says "Unknown", which is safe.
  await saveReport(key, report).catch(reportError);
}

function ask(action: Action, input: JsonObject, { key }: ActionLink): void {
  const { host, href } = new URL(action.endpoint);
  const values = sentValues(action, input);
  show(
    "Send this request?",
    html`<p>Your assistant has filled in <strong>${labelOf(action.name)}</strong>. Nothing has been sent yet.</p>
<h2>What it does</h2>
<blockquote>${readable(action.description)}</blockquote>
<h2>It goes to</h2>
<p><strong>${host}</strong></p>
<p class="soft">${href}</p>
<h2>It holds</h2>
${values.length > 0 ? fieldList(values) : html`<p>No values.</p>`}
<form><button value="send" disabled>Send</button></form>
<p class="soft">This link sends once. If anything is wrong, close this page, and nothing is sent.</p>`,
  );
  const button = document.querySelector("button");
  setTimeout(() => button?.removeAttribute("disabled"), ARMING_MS);
  button?.form?.addEventListener("submit", (event) => {
    event.preventDefault();
    button.disabled = true;
    if (navigator.onLine) send(action, input, key).catch(cannotStart);
    else refuse("You are offline, so nothing was sent. Reload this page once you are back online.");
  });
}

function cannotStart(error: unknown): void {
  reportError(error);
  refuse("This page could not read the site's actions, or may not use this browser's storage. Nothing has been sent.");
}

async function start(): Promise<void> {
  const link = parseLinkFragment(location.hash.slice(1));
  if (window.top !== window.self) return refuse("This page does not work inside another.");
  if (!link) return refuse(`This link is incomplete. ${ASK_AGAIN}`);
  const earlier = await reportFor(link.key);
  if (earlier) return showReport(earlier);
  const action = await declaredAction(link.action);
  if (!action) return refuse(`The site does not offer this action. ${ASK_AGAIN}`);
  const checked = checkInput(action, link.input);
  if ("faults" in checked) return refuse(`The site does not accept these values. ${ASK_AGAIN}`, checked.faults);
  ask(action, checked.input, link);
}

document.querySelector("#site")?.append(location.host);
addEventListener("hashchange", () => location.reload());
// This also fires when Back brings the page out of the browser's memory.
addEventListener("pageshow", () => start().catch(cannotStart));
