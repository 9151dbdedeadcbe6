import type { Caller } from "../../access/callers.ts";
import { ApiError } from "../../base/errors.ts";
import { authenticateAtMcp } from "../../oauth/tokens.ts";
import type { Gateway } from "../http/gateway.ts";
import { bearerChallenge } from "./discovery.ts";

/** Finds the caller at /mcp. A refusal says where to sign in. */
export async function byTokenOrKey(gateway: Gateway, bearer: string | undefined, requestUrl: string): Promise<Caller> {
  try {
    return await authenticateAtMcp(gateway, bearer);
  } catch (error) {
    if (error instanceof ApiError && error.status === 401)
      error.headers["www-authenticate"] = bearerChallenge(gateway.settings, requestUrl, bearer !== undefined);
    throw error;
  }
}
