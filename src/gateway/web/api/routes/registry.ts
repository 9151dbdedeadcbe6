import type { Route } from "../../http/route.ts";
import { accessRoutes } from "./access.ts";
import { accountRoutes } from "./accounts.ts";
import { actionRoutes } from "./actions.ts";
import { agentRoutes } from "./agents.ts";
import { configurationRoutes } from "./configuration.ts";
import { inboxRoutes } from "./inbox.ts";
import { interactionRoutes } from "./interactions.ts";
import { jobRoutes } from "./jobs.ts";
import { policyRoutes } from "./policies.ts";
import { sessionRoutes } from "./sessions.ts";
import { signInRoutes } from "./sign-in.ts";

/** Every route of the API, grouped by its heading in the reference. */
export const ROUTES: Readonly<Record<string, readonly Route[]>> = {
  Actions: actionRoutes,
  Inbox: inboxRoutes,
  Jobs: jobRoutes,
  Agents: agentRoutes,
  Sessions: sessionRoutes,
  Accounts: accountRoutes,
  Policies: policyRoutes,
  Review: interactionRoutes,
  Access: accessRoutes,
  Configuration: configurationRoutes,
  "Sign-in": signInRoutes,
};
