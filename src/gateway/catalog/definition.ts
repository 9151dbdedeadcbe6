import type * as wire from "../../sdk/wire/actions.ts";
import type { Caller } from "../access/callers.ts";
import { ADMIN, BUILD } from "../access/rights.ts";
import { fromJson, isoTimesOf, type Timestamps } from "../store/rows.ts";
import { type Sql, sql } from "../store/sql.ts";
import { redactUrl } from "./redaction.ts";

/** A custom action as it is stored. */
export interface ActionRow extends Timestamps {
  readonly id: string;
  readonly org_id: string;
  readonly name: string;
  readonly kind: wire.Action["endpoint_kind"];
  readonly title: string | null;
  readonly description: string | null;
  readonly endpoint_url: string | null;
  readonly invocation_format: wire.Action["invocation_format"];
  readonly input_schema: string | null;
  readonly output_schema: string | null;
  readonly annotations: string | null;
  readonly tags: string | null;
  /** Null for the team. */
  readonly owner_id: string | null;
  readonly visibility: wire.Action["visibility"];
  readonly sealed_secret: string | null;
  readonly secret_version: number | null;
  readonly approval: string | null;
  readonly input_fields: string | null;
  readonly notify: string | null;
  readonly is_public: number;
}

/** A connected account as it is stored. */
export interface AccountRow extends Timestamps {
  readonly id: string;
  readonly provider: string;
  readonly name: string;
  readonly prefix: string;
  readonly owner_kind: "organization" | "person" | "agent";
  readonly owner_id: string | null;
  readonly sealed_credentials: string;
  /** As its service last listed them. */
  readonly tools: string | null;
}

/** An action of any kind, as the pipeline needs it. */
export interface Definition {
  readonly name: string;
  readonly kind: wire.CatalogEntry["endpoint_kind"] | "provider";
  readonly title?: string;
  readonly description?: string;
  /** As text, which is also its key among compiled schemas. */
  readonly inputSchema: string | null;
  readonly annotations: NonNullable<wire.Action["annotations"]>;
  readonly custom?: ActionRow;
  /** For a provider's action: its prefix, its name there, and the account chosen for this caller. */
  readonly integration?: string;
  readonly tool?: string;
  readonly account?: AccountRow;
}

export function definitionOf(custom: ActionRow): Definition {
  return {
    name: custom.name,
    kind: custom.kind,
    title: custom.title ?? undefined,
    description: custom.description ?? undefined,
    inputSchema: custom.input_schema,
    annotations: fromJson(custom.annotations) ?? {},
    custom,
  };
}

/** The inbox keeps one request for each job, however often it is tried. */
export function isSafeToRetry({ kind, annotations }: Definition): boolean {
  return kind === "inbox" || annotations.idempotent === true;
}

/** A private action is its owner's alone. Not even an admin sees it. */
export function visibleActions(caller: Pick<Caller, "orgId" | "id">): Sql {
  return sql`org_id = ${caller.orgId} and (visibility = 'organization' or owner_id = ${caller.id})`;
}

export function privateTo(action: ActionRow | undefined): string | null {
  return action?.visibility === "private" ? action.owner_id : null;
}

export function ownershipOf({ owner_id: ownerId, visibility }: ActionRow, caller: Caller): wire.Ownership {
  const own = visibility === "private" ? "only_you" : "shared_by_you";
  return {
    owner: { kind: ownerId ? "person" : "team", id: ownerId },
    visibility,
    container: null,
    posture: ownerId === null ? "team" : ownerId === caller.id ? own : "someone_else",
  };
}

/** Only those who could change an address see it whole. */
function endpointFor(action: ActionRow, caller: Caller): string | undefined {
  if (action.endpoint_url === null) return undefined;
  const isTheirs = action.owner_id === caller.id || (action.owner_id === null && action.approval === null);
  const mayChange = caller.rights.has(BUILD) && (isTheirs || caller.rights.has(ADMIN));
  return mayChange ? action.endpoint_url : redactUrl(action.endpoint_url);
}

export function presentAction(action: ActionRow, caller: Caller): wire.Action {
  return {
    id: action.id,
    name: action.name,
    title: action.title ?? undefined,
    description: action.description ?? undefined,
    endpoint_kind: action.kind,
    endpoint_url: endpointFor(action, caller),
    invocation_format: action.invocation_format,
    input_schema: fromJson(action.input_schema),
    output_schema: fromJson(action.output_schema),
    annotations: fromJson(action.annotations),
    tags: fromJson(action.tags),
    approval: fromJson(action.approval),
    input_fields: fromJson(action.input_fields),
    notify: fromJson(action.notify),
    public: action.kind === "inbox" ? action.is_public === 1 : undefined,
    ...ownershipOf(action, caller),
    ...isoTimesOf(action),
  };
}
