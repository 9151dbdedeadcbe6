import { compareText } from "../../core/json.ts";
import type * as wire from "../../sdk/wire/actions.ts";
import type { Caller } from "../access/callers.ts";
import { badField, notFound } from "../base/errors.ts";
import { mapInBatches } from "../base/in-batches.ts";
import type { Queries } from "../store/database.ts";
import { fromJson } from "../store/rows.ts";
import { sql } from "../store/sql.ts";
import type {
  CustomDefinition,
  CustomKind,
  Definition,
  KindName,
  NotReady,
  PlatformDefinition,
  PlatformKind,
  Readiness,
  ReadinessCheck,
} from "./action-kind.ts";
import { accountOf } from "./action-kind.ts";
import { readActions } from "./action-rows.ts";
import type { ActionRow } from "./custom-action.ts";
import { findCustomAction, presentAction, visibleActions } from "./custom-action.ts";
import { type PolicyRow, policiesCovering, readPolicies } from "./policies.ts";

/** Every kind by its name. A name with no kind does not compile. */
export type Kinds = {
  readonly [Name in KindName]: Name extends ActionRow["kind"] ? CustomKind : PlatformKind;
};

/** An action with all that is shown of it. */
export interface DescribedAction {
  readonly definition: Definition;
  readonly entry: wire.CatalogEntry;
  readonly notReady: NotReady | undefined;
}

function riskOf({ annotations }: Definition): wire.CatalogEntry["risk"] {
  if (annotations.destructive) return "high";
  return annotations.read_only ? "low" : "medium";
}

/** Finds and describes actions of every kind. It changes nothing. */
export class Catalog {
  readonly kinds: Kinds;
  readonly customKinds: readonly CustomKind[];
  readonly platformKinds: readonly PlatformKind[];
  readonly #queries: Queries;
  readonly #listedDefinitions = new WeakMap<ActionRow, CustomDefinition>();
  readonly #readinessChecks: readonly ReadinessCheck[];

  /** `readinessChecks` apply to actions of any kind, beside each kind's own. */
  constructor(queries: Queries, kinds: Kinds, readinessChecks: readonly ReadinessCheck[]) {
    this.kinds = kinds;
    this.customKinds = Object.values(kinds).filter((kind) => kind.source === "custom");
    this.platformKinds = Object.values(kinds).filter((kind) => kind.source === "platform");
    this.#queries = queries;
    this.#readinessChecks = readinessChecks;
  }

  definitionOf(row: ActionRow): CustomDefinition {
    return {
      source: "custom",
      kind: this.kinds[row.kind],
      row,
      name: row.name,
      title: row.title ?? undefined,
      description: row.description ?? undefined,
      inputSchema: row.input_schema,
      annotations: fromJson(row.annotations) ?? {},
      isMarkedByAdmin: row.marked_by_admin === 1,
    };
  }

  /** What a name means to this caller. A custom action shadows a platform one, for those who can see it. */
  async resolve(caller: Caller, name: string, accountId?: string): Promise<Definition> {
    const row = await findCustomAction(this.#queries, caller, name);
    const definition = row ? this.definitionOf(row) : await this.#findPlatformAction(caller, name, accountId);
    if (!definition) throw notFound("action", name);
    if (accountId !== undefined && !accountOf(definition))
      throw badField("account_id", `is only for a provider's action, and ${name} is not one.`);
    return definition;
  }

  /**
   * Every action that the caller can see, in order of name. With a `stem` of letters, digits, `-` and `_`, only those
   * whose names begin with it, where `_` stands for any character.
   */
  async list(caller: Caller, stem = ""): Promise<Definition[]> {
    const start = new RegExp(`^${stem.replaceAll("_", ".")}`);
    const byName = new Map<string, Definition>();
    // Those that `resolve` would find first are set last.
    for (const kind of this.platformKinds.toReversed()) {
      for (const definition of await kind.list(this.#queries, caller)) {
        if (start.test(definition.name)) byName.set(definition.name, definition);
      }
    }
    const rows = await readActions(this.#queries, sql`name like ${`${stem}%`} and ${visibleActions(caller)}`);
    for (const row of rows) {
      const definition = this.#listedDefinitions.get(row) ?? this.definitionOf(row);
      this.#listedDefinitions.set(row, definition);
      byName.set(row.name, definition);
    }
    return [...byName.values()].sort((a, b) => compareText(a.name, b.name));
  }

  async describe(caller: Caller, name: string): Promise<DescribedAction> {
    const definition = await this.resolve(caller, name);
    const policies = await readPolicies(this.#queries, caller.orgId);
    return this.#describe(caller, definition, await this.#readiness(caller.orgId), policies);
  }

  async describeAll(caller: Caller): Promise<DescribedAction[]> {
    const readiness = await this.#readiness(caller.orgId);
    const policies = await readPolicies(this.#queries, caller.orgId);
    return mapInBatches(await this.list(caller), (definition) =>
      this.#describe(caller, definition, readiness, policies),
    );
  }

  async entries(caller: Caller): Promise<wire.CatalogEntry[]> {
    return (await this.describeAll(caller)).map(({ entry }) => entry);
  }

  present(row: ActionRow, caller: Caller): wire.Action {
    return presentAction(row, caller, this.kinds[row.kind].presentOwnFields?.(row, caller) ?? {});
  }

  async #findPlatformAction(caller: Caller, name: string, accountId?: string): Promise<Definition | undefined> {
    for (const kind of this.platformKinds) {
      const definition = await kind.find(this.#queries, caller, name, accountId);
      if (definition) return definition;
    }
    return undefined;
  }

  async #readiness(orgId: string): Promise<Readiness> {
    const byKind = new Map<KindName, Readiness | undefined>();
    for (const kind of Object.values(this.kinds)) byKind.set(kind.name, await kind.readiness?.(this.#queries, orgId));
    const general = await Promise.all(this.#readinessChecks.map((check) => check(this.#queries, orgId)));
    return {
      of: (definition) =>
        [byKind.get(definition.kind.name), ...general].map((readiness) => readiness?.of(definition)).find(Boolean),
    };
  }

  #describe(
    caller: Caller,
    definition: Definition,
    readiness: Readiness,
    policies: readonly PolicyRow[],
  ): DescribedAction {
    const covering = policiesCovering(policies, definition).map(({ name }) => name);
    const { idempotent = false, destructive = false, read_only = false } = definition.annotations;
    const notReady = readiness.of(definition);
    const action =
      definition.source === "custom" ? this.present(definition.row, caller) : presentPlatformAction(definition);
    // Spreading so wide an object would be most of the time that a long catalog takes.
    const entry: wire.CatalogEntry = Object.assign(action, {
      policies: covering.length > 0 ? covering : undefined,
      source: definition.source,
      definition_scope: definition.source,
      readiness: notReady ? "needs_setup" : "ready",
      readiness_reason: notReady?.reason,
      risk: riskOf(definition),
      annotations: { idempotent, destructive, read_only },
    } as const);
    return { definition, entry, notReady };
  }
}

function presentPlatformAction(
  definition: PlatformDefinition,
): Pick<wire.CatalogEntry, "name" | "title" | "description" | "input_schema" | "endpoint_kind" | "integration"> {
  return {
    name: definition.name,
    title: definition.title,
    description: definition.description,
    input_schema: fromJson(definition.inputSchema),
    // The API has this one name for every kind that the gateway supplies.
    endpoint_kind: "builtin",
    integration: definition.integration,
  };
}
