import type { Route } from "../route.ts";
import { accessRoutes } from "./access.ts";
import { actionRoutes } from "./actions.ts";
import { jobRoutes } from "./jobs.ts";

/** By the heading that each has in the reference. */
export const ROUTES: Readonly<Record<string, readonly Route[]>> = {
  Actions: actionRoutes,
  Jobs: jobRoutes,
  Access: accessRoutes,
};
