import { forbidden } from "../base/errors.ts";
import type { Services } from "../services/services.ts";
import { checkResource } from "./addresses.ts";
import { documentedClient } from "./client-documents.ts";
import { isDocumentId, type OAuthClient, registeredClient } from "./clients.ts";
import { OAuthError } from "./errors.ts";
import { optional, required } from "./parameters.ts";
import { isRegistered } from "./redirects.ts";
import { oauthSettingsOf } from "./registration.ts";

/** Who asks, and where the answer goes. Until this is known to be sound, nothing may be sent there. */
export interface Requester {
  readonly client: OAuthClient;
  readonly redirectUri: string;
}

async function findClient({ database, http }: Services, orgId: string, id: string): Promise<OAuthClient> {
  const { registration } = await oauthSettingsOf(database, orgId);
  if (registration === "off") throw forbidden("An owner has turned off the connecting of new assistants.");
  if (isDocumentId(id)) return documentedClient(http, id);
  if (registration !== "open") throw forbidden("An owner has turned off assistants that register themselves.");
  return registeredClient(database, id);
}

export async function requesterOf(services: Services, orgId: string, query: URLSearchParams): Promise<Requester> {
  const client = await findClient(services, orgId, required(query, "client_id"));
  const onlyUri = client.redirectUris.length === 1 ? client.redirectUris[0] : undefined;
  const redirectUri = optional(query, "redirect_uri") ?? onlyUri ?? required(query, "redirect_uri");
  if (!isRegistered(redirectUri, client.redirectUris))
    throw new OAuthError("invalid_request", "redirect_uri is not one of the addresses that this assistant registered.");
  return { client, redirectUri };
}

/** Checks the rest of the request, and gives its PKCE challenge. */
export function challengeOf(issuer: string, query: URLSearchParams): string {
  if (required(query, "response_type") !== "code")
    throw new OAuthError("unsupported_response_type", "response_type must be code.");
  const challenge = required(query, "code_challenge");
  if (optional(query, "code_challenge_method") !== "S256" || !/^[\w-]{43}$/.test(challenge))
    throw new OAuthError("invalid_request", "code_challenge must be made with the code_challenge_method S256.");
  for (const name of ["state", "scope"]) optional(query, name);
  checkResource(issuer, query);
  return challenge;
}

/** The address that takes an answer back. `iss` tells a client with several servers which of them answered. */
export function answerUrl(
  issuer: string,
  { redirectUri }: Requester,
  query: URLSearchParams,
  answer: Readonly<Record<string, string>>,
): string {
  const state = query.get("state");
  const added = new URLSearchParams({ ...answer, ...(state && { state }), iss: issuer });
  return `${redirectUri}${redirectUri.includes("?") ? "&" : "?"}${added}`;
}
