import { email } from "./email.ts";
import { mcp } from "./mcp.ts";
import type { Provider } from "./provider.ts";

export const PROVIDERS: ReadonlyMap<string, Provider> = new Map<string, Provider>(Object.entries({ email, mcp }));
