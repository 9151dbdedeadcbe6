import { html } from "hono/html";
import { count } from "../../../core/text.ts";
import type { Account, AccountChanges } from "../../../sdk/wire/accounts.ts";
import { ADMIN, BUILD, USE } from "../../access/rights.ts";
import { listAccounts, refreshAccount } from "../../manage/accounts.ts";
import { withAuditEvent } from "../../manage/audit.ts";
import type { Gateway } from "../http/gateway.ts";
import type { Html } from "../pages/document.ts";
import { badge, emptyCard, facts, heading, time } from "./components.ts";
import { type ConsolePage, idIn, linkTo, type PageRequest, type View } from "./page.ts";

function skippedList({ skipped = [] }: Account): Html | false {
  return (
    skipped.length > 0 &&
    html`<details><summary>${count(skipped.length, "operation")} left out</summary>
      <ul>${skipped.map(({ operation, reason }) => html`<li><code>${operation}</code> ${reason}</li>`)}</ul></details>`
  );
}

function accountCard(account: Account, { caller, formToken }: PageRequest): Html {
  const mayRefresh = caller.rights.has(BUILD) && (account.owner.kind === "person" || caller.rights.has(ADMIN));
  return html`<section class="card stack"><div class="line"><h2>${account.name}</h2> ${badge(account.provider)}</div>
    ${facts([
      ["Actions", html`${account.actions.length}, as <code>${account.prefix}.*</code>`],
      ["Belongs to", account.owner.kind === "organization" ? "The organization" : `One ${account.owner.kind}`],
      ["Last read", time(account.updated_at)],
    ])}
    ${skippedList(account)}
    ${mayRefresh && html`<form method="post" action="${linkTo("accounts", { id: account.id })}">${formToken}<button>Refresh its tools</button></form>`}
  </section>`;
}

function changesNotice({ added, removed, changed }: AccountChanges): Html {
  if (added.length + removed.length + changed.length === 0)
    return html`<p class="notice good" role="status">Its tools have not changed.</p>`;
  return html`<section class="card stack" role="status"><h2>What changed</h2>${facts([
    ["Added", added.join(", ")],
    ["Removed", removed.join(", ")],
    ["Changed", changed.join(", ")],
  ])}</section>`;
}

async function accountsView(request: PageRequest, { database }: Gateway, changes?: AccountChanges): Promise<View> {
  const accounts = await listAccounts(database, request.caller);
  const body = html`${heading("Accounts", "The email accounts, MCP servers and REST APIs that actions run through.")}
    ${changes && changesNotice(changes)}
    ${accounts.map((account) => accountCard(account, request))}
    ${accounts.length === 0 && emptyCard("No accounts yet", html`Connect one with <code>foyer gateway accounts create</code>.`)}`;
  return { title: "Accounts", body };
}

/** The changes are not stored, so this answers with the page and not with a redirect. */
async function refresh(request: PageRequest, gateway: Gateway): Promise<View> {
  const id = idIn(request.query);
  const changes = await withAuditEvent(gateway, request.caller, async (scoped) => [
    await refreshAccount(scoped, request.caller, id),
    { type: "account.refresh", subjectId: id, fields: {} },
  ]);
  return accountsView(request, gateway, changes);
}

export const accountPages: readonly ConsolePage[] = [
  { method: "GET", name: "accounts", permissions: [USE], handle: accountsView },
  { method: "POST", name: "accounts", permissions: [USE, BUILD], handle: refresh },
];
