import { html } from "hono/html";
import { labelOf } from "../../../core/fields/form.ts";
import { principalNames } from "../../access/principals.ts";
import { READ_INBOX, USE } from "../../access/rights.ts";
import { countWaiting } from "../../approvals/interactions.ts";
import { countRequests } from "../../kinds/inbox/requests.ts";
import type { Database } from "../../store/database.ts";
import { pageResponse } from "../pages/document.ts";
import { BRAND, badge } from "./components.ts";
import type { PageRequest, Section, View } from "./page.ts";

/** A view, with the navigation around it. */
export async function inLayout(
  database: Database,
  { caller, formToken }: PageRequest,
  current: Section,
  { title, body, error }: View,
): Promise<Response> {
  const mayRead = caller.rights.has(READ_INBOX);
  const [names, approvals, inbox] = await Promise.all([
    principalNames(database, caller.orgId, [caller.id]),
    countWaiting(database.lists, caller),
    mayRead ? countRequests(database, caller, { status: "new" }) : 0,
  ]);
  const waiting: Partial<Record<Section, number>> = {
    ...(mayRead && { inbox, day: 0 }),
    approvals,
    "my-calls": 0,
    ...(caller.rights.has(USE) && { catalog: 0, invocations: 0 }),
    assistants: 0,
  };
  const links = Object.entries(waiting).map(([section, total]) => {
    const tone = section === "inbox" ? "good" : "warn";
    const counter = total > 0 && badge(total > 99 ? "99+" : total, tone);
    return html`<a href="${section}" ${section === current ? html`aria-current="page"` : ""}>${labelOf(section)} ${counter}</a>`;
  });
  return pageResponse(
    `${title} · Foyer`,
    html`<a class="skip" href="#main">Skip to content</a>
    <div class="shell">
      <header class="side">
        ${BRAND}
        <nav aria-label="Console">${links}</nav>
        <form method="post" action="sign-out">${formToken}<span class="soft">${names.get(caller.id)}</span><button class="quiet">Sign out</button></form>
      </header>
      <main id="main" class="stack" tabindex="-1">${body}</main>
    </div>`,
    error,
  );
}
