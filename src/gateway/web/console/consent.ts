import { html } from "hono/html";
import { count } from "../../../core/text.ts";
import { allOf } from "../../../sdk/every-page.ts";
import type { Caller } from "../../access/callers.ts";
import { principalNames } from "../../access/principals.ts";
import { USE } from "../../access/rights.ts";
import { listAgents } from "../../agents/agents.ts";
import { ApiError, forbidden } from "../../base/errors.ts";
import type { Definition } from "../../catalog/action-kind.ts";
import { mayCall } from "../../jobs/authorization.ts";
import { requireIssuer } from "../../oauth/addresses.ts";
import { answerUrl, challengeOf, type Requester, requesterOf } from "../../oauth/authorization-request.ts";
import { isDocumentId } from "../../oauth/clients.ts";
import { type Access, connect } from "../../oauth/connections.ts";
import { OAuthError, oauthFieldsOf } from "../../oauth/errors.ts";
import { isLoopbackRedirect } from "../../oauth/redirects.ts";
import type { Gateway } from "../http/gateway.ts";
import { type Html, LEAVING_FORM_HEADERS, pageResponse } from "../pages/document.ts";
import { BRAND, badge, facts } from "./components.ts";
import { type ConsolePage, type PageRequest, redirectTo } from "./page.ts";

/** What a person can hand to an assistant. */
interface Offer {
  readonly actions: readonly Definition[];
  readonly agents: readonly { id: string; name: string }[];
}

async function offerTo(caller: Caller, { database, catalog }: Gateway): Promise<Offer> {
  const actions = (await catalog.list(caller)).filter((action) => mayCall(caller, action));
  // Driving an agent takes the same permission as starting a session with it.
  if (!caller.rights.has(USE)) return { actions, agents: [] };
  return { actions, agents: await allOf((page) => listAgents(database, caller, { status: "active", ...page })) };
}

/** The person's choice. Ticks beside a wider choice leave it unclear, so they count as none. */
function accessIn(form: URLSearchParams, { actions, agents }: Offer): Access | undefined {
  const choice = form.get("access");
  const ticked = new Set(form.getAll("action"));
  if (choice === "some") {
    const actionNames = actions.map(({ name }) => name).filter((name) => ticked.has(name));
    return ticked.size > 0 && actionNames.length === ticked.size ? { actionNames } : undefined;
  }
  if (ticked.size > 0) return undefined;
  if (choice === "all") return {};
  const agent = agents.find(({ id }) => id === choice);
  return agent && { agentId: agent.id };
}

function choices(form: URLSearchParams, { actions, agents }: Offer): Html {
  const chosen = form.get("access") ?? "some";
  const ticked = new Set(form.getAll("action"));
  const radio = (value: string, label: string): Html =>
    html`<label class="choice"><input type="radio" name="access" value="${value}" ${value === chosen ? "checked" : ""}>${label}</label>`;
  const checkbox = ({ name, annotations }: Definition): Html =>
    html`<label class="choice"><input type="checkbox" name="action" value="${name}" ${ticked.has(name) ? "checked" : ""}>
      <code>${name}</code> ${annotations.destructive && badge("Destructive", "bad")}</label>`;
  return html`<fieldset class="field"><legend>What it may run</legend>
      ${radio("some", "Only the actions that I tick")}
      ${agents.map(({ id, name }) => radio(id, `What the agent ${name} may run`))}
      ${radio("all", `All that I may run: ${count(actions.length, "action")} now, and any added later`)}
    </fieldset>
    <fieldset class="field scrolling"><legend>My actions</legend>${actions.map(checkbox)}</fieldset>`;
}

async function consentPage(
  { caller, query, form, formToken }: PageRequest,
  { database }: Gateway,
  { client, redirectUri }: Requester,
  offer: Offer,
  complaint?: string,
): Promise<Response> {
  const names = await principalNames(database, caller.orgId, [caller.id]);
  const body = html`<main class="sheet">
    ${BRAND}
    <h1>Connect <bdi>${client.name}</bdi>?</h1>
    ${facts([
      ["Acts for", names.get(caller.id)],
      ["Named by", isDocumentId(client.id) ? new URL(client.id).host : "Itself. Nobody has checked the name."],
      ["Returns to", html`<strong>${new URL(redirectUri).hostname}</strong><br><code>${redirectUri}</code>`],
    ])}
    <p class="notice warn">
      ${isLoopbackRedirect(redirectUri) && "That is a program on this computer, and any program can claim this name."}
      Go on only if you have just asked this assistant to connect.</p>
    <form method="post" action="authorize?${query.toString()}">
      ${formToken}
      ${complaint && html`<p class="notice bad" role="alert">${complaint}</p>`}
      ${choices(form, offer)}
      <p class="soft">It can never approve a call. You can disconnect it at any time, under Assistants in the console.</p>
      <div class="buttons">
        <button class="primary" name="decision" value="allow">Connect</button>
        <button name="decision" value="deny">Cancel</button>
      </div>
    </form>
  </main>`;
  const status = complaint ? 400 : 200;
  return pageResponse("Connect an assistant · Foyer", body, { status, headers: LEAVING_FORM_HEADERS });
}

/** Anyone can register an address, so a fault never redirects by itself. The person can follow the link. */
function faultPage(error: ApiError, returnUrl?: string): Promise<Response> {
  const body = html`<main class="sheet">
    ${BRAND}
    <h1>This assistant cannot connect</h1>
    <p class="notice bad" role="alert">${error.message}</p>
    ${returnUrl && html`<p><a href="${returnUrl}">Return to ${new URL(returnUrl).hostname}</a></p>`}
  </main>`;
  return pageResponse("Cannot connect · Foyer", body, { status: error.status === 401 ? 400 : error.status });
}

/** Shows the question, or takes its answer. Both check the whole request, and no earlier consent is remembered. */
async function authorize(request: PageRequest, gateway: Gateway): Promise<Response> {
  const { caller, query, form } = request;
  const issuer = requireIssuer(gateway.settings, request.url);
  let requester: Requester | undefined;
  try {
    if (caller.kind !== "human") throw forbidden("Only a person can connect an assistant, and this key is not one's.");
    requester = await requesterOf(gateway, caller.orgId, query);
    const challenge = challengeOf(issuer, query);
    if (form.get("decision") === "deny")
      return redirectTo(answerUrl(issuer, requester, query, { error: "access_denied" }));
    const offer = await offerTo(caller, gateway);
    if (offer.actions.length === 0)
      throw new OAuthError("access_denied", "You may run no action, so an assistant could do nothing for you.", 403);
    if (form.get("decision") !== "allow") return await consentPage(request, gateway, requester, offer);
    const access = accessIn(form, offer);
    const complaint = "Tick at least one action, or make another choice with none ticked.";
    if (!access) return await consentPage(request, gateway, requester, offer, complaint);
    const code = await connect(gateway, caller, requester, challenge, access);
    return redirectTo(answerUrl(issuer, requester, query, { code }));
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return faultPage(error, requester && answerUrl(issuer, requester, query, oauthFieldsOf(error)));
  }
}

export const consentPages: readonly ConsolePage[] = [
  { method: "GET", name: "authorize", permissions: [], handle: authorize },
  { method: "POST", name: "authorize", permissions: [], handle: authorize },
];
