import { html } from "hono/html";
import { count } from "../../../core/text.ts";
import type { Policy } from "../../../sdk/wire/policies.ts";
import { principalNames } from "../../access/principals.ts";
import { ADMIN, USE } from "../../access/rights.ts";
import { ApiError } from "../../base/errors.ts";
import { withAuditEvent } from "../../manage/audit.ts";
import { createPolicy, deletePolicy, getPolicy, listPolicies } from "../../manage/policies.ts";
import type { Gateway } from "../http/gateway.ts";
import type { Html } from "../pages/document.ts";
import { badge, emptyCard, exactJson, facts, heading } from "./components.ts";
import { type ConsolePage, idIn, linkTo, type PageRequest, redirectTo, type View } from "./page.ts";
import { policyForm, policyFromForm } from "./policy-form.ts";

function deleteForm({ id }: Policy, { formToken }: PageRequest): Html {
  return html`<details><summary>Delete</summary>
    <form class="stack" method="post" action="${linkTo("delete-policy", { id })}">${formToken}
      <p>The calls that it holds are withdrawn, and it holds no more.</p>
      <div class="buttons"><button class="danger">Delete this policy</button></div>
    </form></details>`;
}

function card(
  { name, actions, writes_only, approval }: Policy,
  covered: number,
  names: ReadonlyMap<string, string>,
  controls: Html | false,
): Html {
  const { approver_ids: ids, approver_roles: roles = [], when, notify } = approval;
  const approvers = [...ids.map((id) => names.get(id) ?? id), ...roles.map((role) => `people with the role ${role}`)];
  return html`<article class="card stack">
    <div class="line"><h2>${name}</h2> ${writes_only && badge("Writes only")}</div>
    ${facts([
      ["Actions", html`<code>${actions.join(", ")}</code>`],
      ["Covers", count(covered, "action")],
      ["Approvers", approvers.join(", ")],
      ["Only when", when && exactJson(when)],
      ["Emails", notify?.to?.join(", ")],
      ["Posts to", notify?.url],
    ])}
    ${controls}
  </article>`;
}

async function policiesView(request: PageRequest, { database, catalog }: Gateway, error?: ApiError): Promise<View> {
  const { caller } = request;
  const isAdmin = caller.rights.has(ADMIN);
  const policies = await listPolicies(database, caller);
  const entries = await catalog.entries(caller);
  const names = await principalNames(
    database,
    caller.orgId,
    policies.flatMap(({ approval }) => approval.approver_ids),
  );
  const coveredBy = ({ name }: Policy): number => entries.filter((entry) => entry.policies?.includes(name)).length;
  const body = html`${heading("Policies", "A call waits until every policy that matches it has a yes.")}
    ${isAdmin && (await policyForm(database, request, error))}
    ${policies.map((policy) => card(policy, coveredBy(policy), names, isAdmin && deleteForm(policy, request)))}
    ${policies.length === 0 && emptyCard("No policies", "Only an action's own rule holds a call until an admin makes one.")}`;
  return { title: "Policies", body, error };
}

async function create(request: PageRequest, gateway: Gateway): Promise<View | Response> {
  const { caller, form } = request;
  try {
    const fields = policyFromForm(form);
    return await withAuditEvent(gateway, caller, async (scoped) => {
      const { id } = await createPolicy(scoped, caller, fields);
      return [redirectTo("policies"), { type: "policy.created", subjectId: id, fields }];
    });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return policiesView(request, gateway, error);
  }
}

function remove({ caller, query }: PageRequest, gateway: Gateway): Promise<Response> {
  return withAuditEvent(gateway, caller, async ({ database }) => {
    const { id, name } = await getPolicy(database, caller, idIn(query));
    await deletePolicy(database, caller, id);
    return [redirectTo("policies"), { type: "policy.deleted", subjectId: id, fields: { name } }];
  });
}

export const policyPages: readonly ConsolePage[] = [
  { method: "GET", name: "policies", permissions: [USE], handle: policiesView },
  { method: "POST", name: "policies", permissions: [USE, ADMIN], handle: create },
  { method: "POST", name: "delete-policy", permissions: [ADMIN], handle: remove },
];
