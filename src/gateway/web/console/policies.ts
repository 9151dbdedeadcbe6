import { html } from "hono/html";
import { count } from "../../../core/text.ts";
import type { Policy } from "../../../sdk/wire/policies.ts";
import { principalNames } from "../../access/principals.ts";
import { USE } from "../../access/rights.ts";
import { listPolicies } from "../../manage/policies.ts";
import type { Gateway } from "../http/gateway.ts";
import type { Html } from "../pages/document.ts";
import { badge, emptyCard, exactJson, facts, heading } from "./components.ts";
import type { ConsolePage, PageRequest, View } from "./page.ts";

function card(
  { name, actions, writes_only, approval }: Policy,
  covered: number,
  names: ReadonlyMap<string, string>,
): Html {
  const { approver_ids: ids, approver_roles: roles = [], when, notify } = approval;
  const approvers = [...ids.map((id) => names.get(id) ?? id), ...roles.map((role) => `people with the role ${role}`)];
  return html`<article class="card stack">
    <div class="line"><h2>${name}</h2> ${writes_only && badge("Writes only")}</div>
    ${facts([
      ["Actions", html`<code>${actions.join(", ")}</code>`],
      ["Holds now", count(covered, "action")],
      ["Approvers", approvers.join(", ")],
      ["Only when", when && exactJson(when)],
      ["Emails", notify?.to?.join(", ")],
      ["Posts to", notify?.url],
    ])}
  </article>`;
}

async function policiesView({ caller }: PageRequest, { database, catalog }: Gateway): Promise<View> {
  const policies = await listPolicies(database, caller);
  const entries = await catalog.entries(caller);
  const names = await principalNames(
    database,
    caller.orgId,
    policies.flatMap(({ approval }) => approval.approver_ids),
  );
  const coveredBy = ({ name }: Policy): number => entries.filter((entry) => entry.policies?.includes(name)).length;
  const body = html`${heading("Policies", "A call waits until every policy that matches it has a yes.")}
    ${policies.map((policy) => card(policy, coveredBy(policy), names))}
    ${policies.length === 0 && emptyCard("No policies", html`An admin makes one with <code>foyer gateway policies create</code>.`)}`;
  return { title: "Policies", body };
}

export const policiesPage: ConsolePage = { method: "GET", name: "policies", permissions: [USE], handle: policiesView };
