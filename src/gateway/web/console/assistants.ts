import { html } from "hono/html";
import { shorten } from "../../../core/text.ts";
import { principalNames } from "../../access/principals.ts";
import { issuerOf } from "../../oauth/addresses.ts";
import { type Connection, disconnect, listConnections } from "../../oauth/connections.ts";
import { fromJson, isoTime } from "../../store/rows.ts";
import type { Gateway } from "../http/gateway.ts";
import type { Html } from "../pages/document.ts";
import { decidedNotice, emptyCard, facts, heading, time } from "./components.ts";
import { type ConsolePage, idIn, linkTo, type PageRequest, redirectTo, type View } from "./page.ts";

function accessWords({ agent_id, action_names }: Connection, names: ReadonlyMap<string, string>): string {
  if (agent_id) return `What the agent ${names.get(agent_id)} may run`;
  return shorten(fromJson<string[]>(action_names)?.join(", ") ?? "All that its person may run", 1000);
}

function card(connection: Connection, names: ReadonlyMap<string, string>, formToken: Html): Html {
  const { id, client_name, principal_id, redirect_uri, created_at, last_used_at } = connection;
  return html`<article class="card stack">
    <h2>${client_name}</h2>
    ${facts([
      ["Acts for", names.get(principal_id)],
      ["May run", accessWords(connection, names)],
      ["Returned to", new URL(redirect_uri).hostname],
      ["Connected", time(isoTime(created_at))],
      ["Last used", last_used_at === null ? "Never" : time(isoTime(last_used_at))],
    ])}
    <form method="post" action="${linkTo("disconnect", { id })}">${formToken}<button class="danger">Disconnect</button></form>
  </article>`;
}

async function assistantsView(
  { caller, query, url, formToken }: PageRequest,
  { database, settings }: Gateway,
): Promise<View> {
  const connections = await listConnections(database, caller);
  const principals = connections.flatMap(({ principal_id, agent_id }) => [principal_id, agent_id ?? principal_id]);
  const names = await principalNames(database, caller.orgId, principals);
  const issuer = issuerOf(settings, url);
  const advice = issuer
    ? html`Give an assistant the address <code>${issuer}/mcp</code>, and it will send you here to agree.`
    : html`Assistants can sign in once the gateway has a <code>--public-url</code> with https://.`;
  const body = html`${heading("Assistants", "Each runs actions for the person who connected it.")}
    ${query.has("deleted") && decidedNotice("The assistant is disconnected.")}
    ${connections.map((connection) => card(connection, names, formToken))}
    ${connections.length === 0 && emptyCard("No assistants are connected", advice)}`;
  return { title: "Assistants", body };
}

async function disconnectAssistant({ caller, query }: PageRequest, { database }: Gateway): Promise<Response> {
  await disconnect(database, caller, idIn(query));
  return redirectTo(linkTo("assistants", { deleted: "1" }));
}

export const assistantPages: readonly ConsolePage[] = [
  { method: "GET", name: "assistants", permissions: [], handle: assistantsView },
  { method: "POST", name: "disconnect", permissions: [], handle: disconnectAssistant },
];
