import { randomUUID } from "node:crypto";
import { html } from "hono/html";
import type { JsonObject } from "../../../core/json.ts";
import { shorten } from "../../../core/text.ts";
import type { CatalogEntry } from "../../../sdk/wire/actions.ts";
import { jsonObject } from "../../../sdk/wire/common.ts";
import { USE } from "../../access/rights.ts";
import { type ApiError, asApiError } from "../../base/errors.ts";
import { sha256 } from "../../base/ids.ts";
import { checkStorable, validateField } from "../../base/validation.ts";
import { labelOf } from "../../base/wording.ts";
import { catalogEntry, listCatalog, resolveAction } from "../../catalog/catalog.ts";
import { mayCall } from "../../jobs/authorization.ts";
import { byKey } from "../../jobs/call.ts";
import { withPublicUrl } from "../../kinds/inbox/public-requests.ts";
import type { Gateway } from "../../services/services.ts";
import { parseJson } from "../http/body.ts";
import { controls } from "../pages/controls.ts";
import type { Html } from "../pages/document.ts";
import { formFields, inputFromForm } from "../pages/form-input.ts";
import { badge, facts, heading } from "./components.ts";
import { type ConsolePage, linkTo, type PageRequest, redirectTo, type View } from "./page.ts";

/** Keeps an action's fields apart from the form's own. */
const INPUT_PREFIX = "input.";
const WAIT_MS = 10_000;
const KINDS = { inbox: "Inbox", http: "HTTP", worker: "Worker", builtin: "Built in" };
const NOT_READY: Readonly<Record<string, string>> = {
  not_configured: "Needs an account",
  provider_unavailable: "No worker connected",
  inactive: "No approver left",
};

function titleOf({ title, name, source }: CatalogEntry): string {
  return title ?? (source === "custom" ? labelOf(name) : name);
}

function badges(action: CatalogEntry): Html {
  return html`${badge(action.integration ? "Account" : KINDS[action.endpoint_kind])}
    ${action.public && badge("Public", "good")} ${action.visibility === "private" && badge("Private")}
    ${action.approval && badge("Needs approval", "warn")} ${action.annotations.destructive && badge("Destructive", "bad")}
    ${action.readiness !== "ready" && badge(NOT_READY[action.readiness_reason ?? ""] ?? "Needs setup", "warn")}`;
}

function group(title: string, actions: readonly CatalogEntry[]): Html | false {
  const rows = actions.map(
    (
      action,
    ) => html`<li><div class="line"><h2><a href="${linkTo("action", { name: action.name })}">${titleOf(action)}</a></h2> ${badges(action)}</div>
      ${action.description && html`<p class="soft">${shorten(action.description, 240)}</p>`}</li>`,
  );
  return (
    rows.length > 0 &&
    html`<section class="stack group" aria-label="${title}"><p class="eyebrow">${title}</p><ul class="card rows">${rows}</ul></section>`
  );
}

async function catalogView({ caller }: PageRequest, { database }: Gateway): Promise<View> {
  const actions = await listCatalog(database, caller);
  const body = html`${heading("Catalog", "Everything that this gateway can do. Open an action to try it.")}
    ${group(
      "Your actions",
      actions.filter(({ source }) => source === "custom"),
    )}
    ${group(
      "Built in, and from connected accounts",
      actions.filter(({ source }) => source !== "custom"),
    )}`;
  return { title: "Catalog", body };
}

function typedIn(form: URLSearchParams): URLSearchParams {
  return new URLSearchParams(
    [...form]
      .filter(([name]) => name.startsWith(INPUT_PREFIX))
      .map(([name, text]): [string, string] => [name.slice(INPUT_PREFIX.length), text]),
  );
}

async function actionView(
  { caller, query, form, formToken }: PageRequest,
  gateway: Gateway,
  error?: ApiError,
): Promise<View> {
  const name = query.get("name") ?? "";
  const action = await withPublicUrl(gateway, caller, await catalogEntry(gateway.database, caller, name));
  const fields = formFields(await resolveAction(gateway.database, caller, name));
  const hidden = html`${formToken}<input type="hidden" name="attempt" value="${form.get("attempt") ?? randomUUID()}">`;
  const asJson = html`<form class="stack" method="post">${hidden}${form.has("json") && controls([], form, error)}
    <div class="field"><label for="json">Input, as JSON</label><textarea id="json" name="json" rows="5" spellcheck="false">\n${form.get("json") ?? "{}"}</textarea></div>
    <p><button class="${fields.length > 0 ? "" : "primary"}">Run with this JSON</button></p></form>`;
  const forms =
    fields.length > 0 || action.input_schema?.additionalProperties === false
      ? html`<form class="stack" method="post">${hidden}${controls(fields, typedIn(form), form.has("json") ? undefined : error, INPUT_PREFIX)}<p><button class="primary">Run action</button></p></form>
        ${fields.length > 0 && html`<details ${form.has("json") ? "open" : ""}><summary>Write the input as JSON</summary>${asJson}</details>`}`
      : asJson;
  const body = html`${heading(titleOf(action), badges(action))}
    <section class="card stack">${facts([
      ["Name", html`<code>${name}</code>`],
      ["About", action.description],
      ["Public address", action.public_url && html`<code>${action.public_url}</code>`],
      ["Goes to", action.endpoint_url && html`<code>${action.endpoint_url}</code>`],
      ["Emails", action.endpoint_kind === "inbox" && (action.notify?.to.join(", ") ?? "Nobody")],
      ["History", html`<a href="${linkTo("invocations", { action_name: name })}">Its invocations</a>`],
    ])}</section>
    <section class="card stack"><div><h2>Try it</h2><p class="hint">This is a real call, made with your key.</p></div>
      ${mayCall(caller, { name, isCustom: action.source === "custom" }) ? forms : html`<p class="notice">Your key may not run this action.</p>`}
    </section>`;
  return { title: titleOf(action), body, error };
}

function inputFromJson(text: string): JsonObject {
  const input = validateField(jsonObject, parseJson(text), "input");
  checkStorable(input, ["input"]);
  return input;
}

async function tryAction(request: PageRequest, gateway: Gateway): Promise<View | Response> {
  const { caller, query, form, requestId } = request;
  const actionName = query.get("name") ?? "";
  try {
    const json = form.get("json");
    const input =
      json === null
        ? inputFromForm(formFields(await resolveAction(gateway.database, caller, actionName)), typedIn(form))
        : inputFromJson(json);
    // A form that is sent twice unchanged runs once.
    const repeat = byKey(sha256(JSON.stringify([form.get("attempt") ?? randomUUID(), input])));
    const { job } = await gateway.pipeline.run(
      { caller, actionName, input, repeat, origin: "direct_action_invoke", correlationId: requestId },
      WAIT_MS,
    );
    return redirectTo(linkTo("call", { id: job.id }));
  } catch (error) {
    const refusal = asApiError(error, gateway.log);
    if (refusal.status === 403) throw refusal;
    return actionView(request, gateway, refusal);
  }
}

export const catalogPages: readonly ConsolePage[] = [
  { method: "GET", name: "catalog", permissions: [USE], handle: catalogView },
  { method: "GET", name: "action", permissions: [USE], handle: actionView },
  { method: "POST", name: "action", permissions: [USE], handle: tryAction },
];
