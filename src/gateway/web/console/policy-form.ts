import { html } from "hono/html";
import { allOf } from "../../../sdk/every-page.ts";
import { type CreatePolicy, createPolicy } from "../../../sdk/wire/policies.ts";
import { principalNames } from "../../access/principals.ts";
import { listRoles } from "../../access/roles.ts";
import { activePeople } from "../../approvals/approvers.ts";
import type { ApiError } from "../../base/errors.ts";
import { validate } from "../../base/validation.ts";
import type { Database } from "../../store/database.ts";
import type { Html } from "../pages/document.ts";
import type { PageRequest } from "./page.ts";

type Choice = readonly [value: string, label: string];

function textField(form: URLSearchParams, name: string, label: string, hint: string): Html {
  return html`<div class="field"><label for="${name}">${label}</label><p class="hint" id="${name}-hint">${hint}</p>
    <input id="${name}" name="${name}" value="${form.get(name)}" aria-describedby="${name}-hint" autocomplete="off"></div>`;
}

function checkboxes(form: URLSearchParams, name: string, legend: string, choices: readonly Choice[]): Html {
  const boxes = choices.map(
    ([value, label]) =>
      html`<label class="choice"><input type="checkbox" name="${name}" value="${value}" ${form.getAll(name).includes(value) && "checked"}> ${label}</label>`,
  );
  return html`<fieldset class="field"><legend>${legend}</legend>${boxes}</fieldset>`;
}

/** The form for a new policy. After an `error`, it is open and holds what was typed. */
export async function policyForm(database: Database, request: PageRequest, error?: ApiError): Promise<Html> {
  const { caller, form, formToken } = request;
  const roles = (await allOf((page) => listRoles(database, caller, page))).map(({ name }): Choice => [name, name]);
  const people = await principalNames(database, caller.orgId, [...(await activePeople(database, caller.orgId)).keys()]);
  return html`<details class="card stack" ${error && "open"}><summary>New policy</summary>
    <form class="stack" method="post" action="policies">${formToken}
      ${error && html`<p class="notice bad" role="alert">${error.message}</p>`}
      ${textField(form, "name", "Name", "What approvers will see.")}
      ${textField(form, "actions", "Actions", "Names or patterns, such as git.* and *.delete_*, with commas or spaces between.")}
      ${checkboxes(form, "writes_only", "Reads", [["true", "Let through what an admin marked as read-only"]])}
      ${checkboxes(form, "approver_roles", "Roles that can approve", roles)}
      ${checkboxes(form, "approver_ids", "People who can approve", [...people])}
      ${textField(form, "to", "Email notices to", "Optional. Addresses, with commas or spaces between.")}
      ${textField(form, "url", "Post notices to", "Optional. A chat's incoming webhook, for example.")}
      <div class="buttons"><button class="primary">Create the policy</button></div>
    </form></details>`;
}

export function policyFromForm(form: URLSearchParams): CreatePolicy {
  const wordsIn = (name: string): string[] => form.get(name)?.match(/[^\s,]+/g) ?? [];
  const unlessEmpty = (items: string[]): string[] | undefined => (items.length > 0 ? items : undefined);
  const to = unlessEmpty(wordsIn("to"));
  const url = form.get("url")?.trim() || undefined;
  const policy = {
    name: form.get("name")?.trim(),
    actions: wordsIn("actions"),
    writes_only: form.has("writes_only"),
    approval: {
      approver_ids: form.getAll("approver_ids"),
      approver_roles: unlessEmpty(form.getAll("approver_roles")),
      notify: to || url ? { to, url } : undefined,
    },
  };
  return validate(createPolicy, policy, "body");
}
