import { childOf, isObject, type Json, type JsonObject, valueAt } from "../../../core/json.ts";
import { findCustomAction, privateTo } from "../../catalog/custom-action.ts";
import { withAuditEvent } from "../../manage/audit.ts";
import type { Gateway } from "../http/gateway.ts";
import type { Route, RouteRequest } from "../http/route.ts";

/**
 * Every route that writes is administrative, except these. Calls, sessions, answers and the inbox are their own record,
 * and applying a configuration leaves an event for each change.
 */
const NOT_AUDITED_HERE = /^\/v1\/(?:sessions|jobs|interactions|inbox|configuration)\b|\/invoke$/;
const VERBS: Readonly<Record<string, string>> = { POST: "created", PATCH: "changed", DELETE: "deleted" };

/** `POST /v1/roles` gives `role.created`, and `POST /v1/actions/{name}/secret/rotate` gives `action.secret_rotate`. */
function eventTypeOf({ method, path }: Route): string {
  const words = path
    .replace(/^\/v1\/(?:resources\/|api-)?/, "")
    .replaceAll("-", "_")
    .split("/");
  const [plural = "", ...rest] = words.filter((word) => !word.startsWith("{"));
  return `${plural.replace(/ies$/, "y").replace(/s$/, "")}.${rest.join("_") || VERBS[method]}`;
}

function isPrivate(reply: Json | undefined): boolean {
  const isPersonalAccount = childOf(reply, "provider") !== undefined && valueAt(reply, "owner.kind") === "person";
  return isPersonalAccount || childOf(reply, "visibility") === "private";
}

/** Runs a route's handler. An administrative write and its audit event are stored together, or not at all. */
export function handleAudited(route: Route, request: RouteRequest, gateway: Gateway): Promise<unknown> {
  if (route.method === "GET" || NOT_AUDITED_HERE.test(route.path)) return route.handle(request, gateway);
  const { caller, body } = request;
  const params: Readonly<Record<string, string | undefined>> = request.params;
  return withAuditEvent(gateway, caller, async (scoped) => {
    const action = params.action_name ? await findCustomAction(scoped.database, caller, params.action_name) : undefined;
    const reply = (await route.handle(request, scoped)) as Json | undefined;
    const fields: JsonObject = { name: action?.name ?? childOf(reply, "name"), ...(isObject(body) && body) };
    // An admin reads these events, and may learn nothing of what is another person's alone.
    const isHidden = isPrivate(reply) || (action !== undefined && privateTo(action) !== null);
    const subjectId = String(action?.id ?? childOf(reply, "id") ?? params.id ?? caller.orgId);
    return [reply, { type: eventTypeOf(route), subjectId, fields: isHidden ? {} : fields }];
  });
}
