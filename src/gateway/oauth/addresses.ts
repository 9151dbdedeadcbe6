import { isLoopback } from "../../core/addresses.ts";
import { ApiError } from "../base/errors.ts";
import type { Settings } from "../base/settings.ts";
import { OAuthError } from "./errors.ts";

/** The one scope. What a token may run is chosen on the consent page, and not by the client. */
export const SCOPE = "mcp";

const SEARCH_QUERY = "?tools=search";

/**
 * The authorization server's address, if it has one that is safe to send tokens to. With no public address, it is the
 * loopback name that the request used. No other Host header is believed.
 */
export function issuerOf({ publicUrl }: Settings, requestUrl: string): string | undefined {
  const issuer = publicUrl ?? new URL(requestUrl).origin;
  return publicUrl?.startsWith("https://") || isLoopback(new URL(issuer).hostname) ? issuer : undefined;
}

export function requireIssuer(settings: Settings, requestUrl: string): string {
  const issuer = issuerOf(settings, requestUrl);
  if (issuer) return issuer;
  throw new ApiError(404, "not_found", "Assistants can sign in only on loopback, or at a --public-url with https://.");
}

/** Whom a token is for. All loopback names and ports count as one, since they lead to the same database. */
export function audienceOf({ publicUrl }: Settings): string {
  return publicUrl ?? "loopback";
}

/** The part of a request's query that belongs to the resource's name. */
export function resourceQueryOf(requestUrl: string): string {
  return new URL(requestUrl).searchParams.get("tools") === "search" ? SEARCH_QUERY : "";
}

/** A request with no `resource` means /mcp, the only one that there is. */
export function checkResource(issuer: string, parameters: URLSearchParams): void {
  const own = ["", SEARCH_QUERY].map((query) => new URL(`${issuer}/mcp${query}`).href);
  const isOwn = (resource: string): boolean => URL.canParse(resource) && own.includes(new URL(resource).href);
  if (!parameters.getAll("resource").filter(Boolean).every(isOwn))
    throw new OAuthError("invalid_target", `resource must be ${own.join(" or ")}.`);
}
