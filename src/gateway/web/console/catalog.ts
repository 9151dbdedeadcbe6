import { randomUUID } from "node:crypto";
import { html } from "hono/html";
import { labelOf } from "../../../core/fields/form.ts";
import type { JsonObject } from "../../../core/json.ts";
import { shorten } from "../../../core/text.ts";
import type { CatalogEntry } from "../../../sdk/wire/actions.ts";
import { jsonObject } from "../../../sdk/wire/common.ts";
import { USE } from "../../access/rights.ts";
import { type ApiError, asApiError } from "../../base/errors.ts";
import { sha256 } from "../../base/ids.ts";
import { checkStorable, validateField } from "../../base/validation.ts";
import { kindOf } from "../../catalog/action-kind.ts";
import type { DescribedAction } from "../../catalog/catalog.ts";
import { mayCall } from "../../jobs/authorization.ts";
import { byKey } from "../../jobs/call.ts";
import { withPublicUrl } from "../../kinds/inbox/public-requests.ts";
import { parseJson } from "../http/body.ts";
import type { Gateway } from "../http/gateway.ts";
import { controls } from "../pages/controls.ts";
import type { Html } from "../pages/document.ts";
import { formFields, inputFromForm } from "../pages/form-input.ts";
import { badge, facts, heading } from "./components.ts";
import { type ConsolePage, linkTo, type PageRequest, redirectTo, type View } from "./page.ts";

/** Keeps an action's fields apart from the form's own. */
const INPUT_PREFIX = "input.";
const WAIT_MS = 10_000;

function titleOf({ title, name, source }: CatalogEntry): string {
  return title ?? (source === "custom" ? labelOf(name) : name);
}

function badges({ definition, entry: action, notReady }: DescribedAction): Html {
  return html`${badge(definition.kind.label)}
    ${action.public && badge("Public", "good")} ${action.visibility === "private" && badge("Private")}
    ${(action.approval || action.policies) && badge("Needs approval", "warn")} ${action.annotations.destructive && badge("Destructive", "bad")}
    ${notReady && badge(notReady.label, "warn")}`;
}

function actionRow(action: DescribedAction): Html {
  const { entry } = action;
  return html`<li><div class="line"><h2><a href="${linkTo("action", { name: entry.name })}">${titleOf(entry)}</a></h2> ${badges(action)}</div>
      ${entry.description && html`<p class="soft">${shorten(entry.description, 240)}</p>`}</li>`;
}

function group(title: string, actions: readonly DescribedAction[]): Html | undefined {
  if (actions.length === 0) return undefined;
  return html`<section class="stack group" aria-label="${title}"><p class="eyebrow">${title}</p><ul class="card rows">${actions.map(actionRow)}</ul></section>`;
}

async function catalogView({ caller }: PageRequest, { catalog }: Gateway): Promise<View> {
  const actions = await catalog.describeAll(caller);
  const custom = actions.filter(({ entry }) => entry.source === "custom");
  const platform = actions.filter(({ entry }) => entry.source === "platform");
  const body = html`${heading("Catalog", html`Everything that this gateway can do. Open an action to try it, or see the <a href="policies">policies</a> that hold calls and the connected <a href="accounts">accounts</a>.`)}
    ${group("Your actions", custom)}
    ${group("Built in, and from connected accounts", platform)}`;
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
  const described = await gateway.catalog.describe(caller, name);
  const { definition } = described;
  const action = await withPublicUrl(gateway, caller, described.entry);
  const fields = formFields(definition);
  const hidden = html`${formToken}<input type="hidden" name="attempt" value="${form.get("attempt") ?? randomUUID()}">`;
  const asJson = html`<form class="stack" method="post">${hidden}${form.has("json") && controls([], form, error)}
    <div class="field"><label for="json">Input, as JSON</label><textarea id="json" name="json" rows="5" spellcheck="false">\n${form.get("json") ?? "{}"}</textarea></div>
    <p><button class="${fields.length > 0 ? "" : "primary"}">Run with this JSON</button></p></form>`;
  const forms =
    fields.length > 0 || action.input_schema?.additionalProperties === false
      ? html`<form class="stack" method="post">${hidden}${controls(fields, typedIn(form), form.has("json") ? undefined : error, INPUT_PREFIX)}<p><button class="primary">Run action</button></p></form>
        ${fields.length > 0 && html`<details ${form.has("json") ? "open" : ""}><summary>Write the input as JSON</summary>${asJson}</details>`}`
      : asJson;
  const body = html`${heading(titleOf(action), badges(described))}
    <section class="card stack">${facts([
      ["Name", html`<code>${name}</code>`],
      ["About", action.description],
      ["Public address", action.public_url && html`<code>${action.public_url}</code>`],
      ["Goes to", action.endpoint_url && html`<code>${action.endpoint_url}</code>`],
      ["Policies", action.policies && html`<a href="policies">${action.policies.join(", ")}</a>`],
      ...(kindOf(definition).details?.(definition) ?? []),
      ["History", html`<a href="${linkTo("invocations", { action_name: name })}">Its invocations</a>`],
    ])}</section>
    <section class="card stack"><div><h2>Try it</h2><p class="hint">This is a real call, made with your key.</p></div>
      ${mayCall(caller, definition) ? forms : html`<p class="notice">Your key may not run this action.</p>`}
    </section>`;
  return { title: titleOf(action), body, error };
}

function inputFromJson(text: string): JsonObject {
  const input = validateField(jsonObject, parseJson(text), "input");
  checkStorable(input, ["input"]);
  return input;
}

async function tryAction(request: PageRequest, gateway: Gateway): Promise<View | Response> {
  const { caller, query, form, trace } = request;
  const actionName = query.get("name") ?? "";
  try {
    const json = form.get("json");
    const input =
      json === null
        ? inputFromForm(formFields(await gateway.catalog.resolve(caller, actionName)), typedIn(form))
        : inputFromJson(json);
    // A form that is sent twice unchanged runs once.
    const deduplication = byKey(sha256(JSON.stringify([form.get("attempt") ?? randomUUID(), input])));
    const { job } = await gateway.pipeline.run(
      { caller, actionName, input, deduplication, origin: "direct_action_invoke", trace },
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
