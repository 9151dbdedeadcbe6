import type { Caller } from "../../access/callers.ts";
import { ApiError } from "../../base/errors.ts";
import { authenticateAtMcp } from "../../oauth/tokens.ts";
import type { Gateway } from "../http/gateway.ts";
import { bearerChallenge } from "./discovery.ts";

/** RFC 6750's name for what is wrong with a token, by the refusal's status. */
const FAULTS: Readonly<Record<number, string>> = { 401: "invalid_token", 403: "insufficient_scope" };

/** Finds the caller at /mcp. A refusal says where to sign in. */
export async function byTokenOrKey(gateway: Gateway, bearer: string | undefined, requestUrl: string): Promise<Caller> {
  try {
    return await authenticateAtMcp(gateway, bearer);
  } catch (error) {
    if (error instanceof ApiError && error.status in FAULTS) {
      const fault = bearer === undefined ? undefined : FAULTS[error.status];
      error.headers["www-authenticate"] = bearerChallenge(gateway.settings, requestUrl, fault);
    }
    throw error;
  }
}
