import * as z from "zod";
import type { Json } from "../../core/json.ts";
import type { HttpClient } from "../../net/http-client.ts";
import { clientOf, type OAuthClient, readMetadata } from "./clients.ts";
import { OAuthError } from "./errors.ts";
import { isPlainUrl } from "./redirects.ts";

const MAX_BYTES = 16 * 1024;
const TIMEOUT_MS = 5000;

const clientDocument = z.object({
  client_id: z.string(),
  client_name: z.string().min(1),
  redirect_uris: z.array(z.string()).min(1),
  token_endpoint_auth_method: z.string().default("none"),
  token_endpoint_auth_methods_supported: z.array(z.string()).default([]),
  client_secret: z.never().optional(),
  client_secret_expires_at: z.never().optional(),
});

function refusal(complaint: string): OAuthError {
  return new OAuthError("invalid_client", `The assistant's metadata document ${complaint}.`);
}

/** An id that parsing would change, such as one with `..` in it, could pass for another's. */
function documentUrl(id: string): URL {
  const url = isPlainUrl(id) ? new URL(id) : undefined;
  if (url?.protocol === "https:" && url.pathname !== "/" && url.href === id) return url;
  throw refusal("must have an https:// address with a path, and no fragment, user name or dot segment");
}

async function fetchJson(http: HttpClient, url: URL): Promise<Json> {
  const headers = { accept: "application/json" };
  const result = await http.request({ method: "GET", url, headers, maxBytes: MAX_BYTES, timeoutMs: TIMEOUT_MS });
  if (result.kind === "not_sent" && result.refused) throw refusal("is at a private address");
  if (result.kind !== "answered") throw refusal("could not be fetched");
  if (result.status !== 200) throw refusal(`was answered with status ${result.status}`);
  if (result.cut === "too_large") throw refusal(`is larger than ${MAX_BYTES / 1024} KB`);
  try {
    return JSON.parse(new TextDecoder().decode(result.body));
  } catch {
    throw refusal("is not JSON");
  }
}

/** Reads the client whose id is an address. It is fetched each time, so a withdrawn redirect stops working at once. */
export async function documentedClient(http: HttpClient, id: string): Promise<OAuthClient> {
  const document = readMetadata(clientDocument, await fetchJson(http, documentUrl(id)));
  if (document.client_id !== id) throw refusal("has a client_id that is not its own address");
  const methods = [document.token_endpoint_auth_method, ...document.token_endpoint_auth_methods_supported];
  if (!methods.includes("none")) throw refusal("must allow the token_endpoint_auth_method none");
  return clientOf(id, document.client_name, document.redirect_uris);
}
