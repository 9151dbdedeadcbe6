import type { JsonObject } from "../../../core/json.ts";
import type { Settings } from "../../base/settings.ts";
import { issuerOf, resourceQueryOf, SCOPE } from "../../oauth/addresses.ts";
import { AUTH_METHODS, GRANT_TYPES } from "../../oauth/clients.ts";
import { offeredRegistration } from "../../oauth/registration.ts";
import type { Queries } from "../../store/database.ts";

export const RESOURCE_METADATA_PATH = "/.well-known/oauth-protected-resource/mcp";

/** The WWW-Authenticate header of a refusal at /mcp, which tells a client where to sign in. */
export function bearerChallenge(settings: Settings, requestUrl: string, fault: string | undefined): string {
  const issuer = issuerOf(settings, requestUrl);
  if (!issuer) return "Bearer";
  const metadata = issuer + RESOURCE_METADATA_PATH + resourceQueryOf(requestUrl);
  return `Bearer ${fault ? `error="${fault}", ` : ""}resource_metadata="${metadata}", scope="${SCOPE}"`;
}

/** RFC 9728. Some clients need `resource` to be the very address that the person typed, with its query. */
export function resourceMetadata(issuer: string, requestUrl: string): JsonObject {
  return {
    resource: `${issuer}/mcp${resourceQueryOf(requestUrl)}`,
    resource_name: "Foyer",
    authorization_servers: [issuer],
    bearer_methods_supported: ["header"],
    scopes_supported: [SCOPE],
  };
}

/** RFC 8414. */
export async function serverMetadata(queries: Queries, issuer: string): Promise<JsonObject> {
  const { dynamic, documents } = await offeredRegistration(queries);
  return {
    issuer,
    // The console's cookie is sent only to its own folder.
    authorization_endpoint: `${issuer}/console/authorize`,
    token_endpoint: `${issuer}/oauth/token`,
    revocation_endpoint: `${issuer}/oauth/revoke`,
    registration_endpoint: dynamic ? `${issuer}/oauth/register` : undefined,
    client_id_metadata_document_supported: documents,
    authorization_response_iss_parameter_supported: true,
    response_types_supported: ["code"],
    response_modes_supported: ["query"],
    grant_types_supported: GRANT_TYPES,
    code_challenge_methods_supported: ["S256"],
    token_endpoint_auth_methods_supported: [...AUTH_METHODS],
    revocation_endpoint_auth_methods_supported: [...AUTH_METHODS],
    scopes_supported: [SCOPE],
  };
}
