import { email } from "./email.ts";
import { mcp } from "./mcp.ts";
import { openapi } from "./openapi/provider.ts";
import type { Provider } from "./provider.ts";

/** Every provider, by the name that its accounts are stored under. */
export const PROVIDERS: ReadonlyMap<string, Provider> = new Map<string, Provider>([
  ["email", email],
  ["mcp", mcp],
  ["openapi", openapi],
]);
