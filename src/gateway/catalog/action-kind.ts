import type { JsonObject } from "../../core/json.ts";
import type { ToolResult } from "../../core/tool.ts";
import type * as wire from "../../sdk/wire/actions.ts";
import type { Caller } from "../access/callers.ts";
import { type ApiError, conflict } from "../base/errors.ts";
import type { Services } from "../services/services.ts";
import type { Queries } from "../store/database.ts";
import type { Columns } from "../store/sql.ts";
import type { ActionRow } from "./custom-action.ts";
import type { Executor, RUN_BY_WORKERS } from "./executor.ts";

// Everything that differs between kinds of action is behind these interfaces. The kinds themselves are in kinds/.

/** Stored with each action and job, so a released name never changes. */
export type KindName = wire.CatalogEntry["endpoint_kind"] | "provider";

interface DefinitionBase {
  readonly name: string;
  readonly title?: string;
  readonly description?: string;
  /** A JSON Schema as text, which is also its key in the cache of compiled schemas. */
  readonly inputSchema: string | null;
  readonly annotations: NonNullable<wire.Action["annotations"]>;
  /** Whether an admin made or accepted the annotations. Anyone else's could be a way round a policy. */
  readonly isMarkedByAdmin: boolean;
}

/** An action that someone registered, and that is stored in the actions table. */
export interface CustomDefinition extends DefinitionBase {
  readonly source: "custom";
  readonly kind: CustomKind;
  readonly row: ActionRow;
}

/** An action that the gateway supplies. A kind extends this with what it needs to run one. */
export interface PlatformDefinition extends DefinitionBase {
  readonly source: "platform";
  readonly kind: PlatformKind;
  readonly row?: undefined;
  /** The prefix of an action that runs through a connected account. */
  readonly integration?: string;
  /** The account chosen for this caller. `privateTo` is its owner, if that is a person. */
  readonly account?: { readonly id: string; readonly privateTo: string | null };
  /** All else that decides what a call does, such as its address. A change to it withdraws waiting approvals. */
  readonly destination?: unknown;
}

/** What an action's name means to one caller. */
export type Definition = CustomDefinition | PlatformDefinition;

/** Why an action cannot run now. */
export interface NotReady {
  /** The API's `readiness_reason`. */
  readonly reason: string;
  /** A few words for the console. */
  readonly label: string;
  /** What a caller is told. */
  readonly message: string;
}

/**
 * Tells which of an organization's actions cannot run now. It reads the database once, however many actions it is asked
 * about.
 */
export interface Readiness<Action = Definition> {
  of(definition: Action): NotReady | undefined;
}

export type ReadinessCheck = (queries: Queries, orgId: string) => Promise<Readiness>;

/** What every kind of action provides. `Action` is the type of definition that the kind works on. */
export interface ActionKind<Action> {
  readonly name: KindName;
  /** The kind's name in the console. */
  readonly label: string;
  readonly executor: Executor<Action> | typeof RUN_BY_WORKERS;
  /** Whether every action of this kind is safe to retry, with no `idempotent` annotation. */
  readonly isAlwaysIdempotent?: boolean;
  /** Without this, its actions are always ready. */
  readiness?(queries: Queries, orgId: string): Promise<Readiness<Action>>;
  /** Throws an ApiError for input that fits the schema, and still cannot be sent. It runs before a job is stored. */
  checkInput?(definition: Action, input: JsonObject): void;
  /** Further labelled facts for the action's page in the console. */
  details?(definition: Action): [label: string, text: string][];
  /** For a kind whose output can hold more than text: how to give it to an MCP client. */
  toToolContent?(output: JsonObject): Pick<ToolResult, "text" | "blocks">;
}

/** A kind of action that users register. */
export interface CustomKind extends ActionKind<CustomDefinition> {
  readonly source: "custom";
  readonly name: ActionRow["kind"];
  /** Whether each action gets a secret with which its deliveries are signed. */
  readonly hasSigningSecret?: boolean;
  /** Checks the fields of a create or an update that only this kind has, and returns the columns to store for them. */
  checkOwnFields?(services: Services, caller: Caller, input: wire.UpdateAction, existing?: ActionRow): Promise<Columns>;
  /** Refuses those fields on an action of another kind. */
  refuseOwnFields?(input: wire.UpdateAction, otherKind: KindName): void;
  /** Those fields as the API shows them to this caller. */
  presentOwnFields?(action: ActionRow, caller: Caller): Partial<wire.Action>;
  /** Other forms of a new signing secret, which are shown once beside it. */
  presentSecret?(action: ActionRow, secret: string): Partial<wire.RotatedSecret>;
  /** Brings what the kind has stored for an action up to date, in the transaction that changes the action. */
  onChanged?(transaction: Queries, before: ActionRow, after: ActionRow): Promise<void>;
  /** Hides whatever the kind has stored for an action that has just become private. */
  onMadePrivate?(queries: Queries, action: ActionRow): Promise<void>;
}

/** A kind of action that the gateway supplies. */
export interface PlatformKind<Action extends PlatformDefinition = PlatformDefinition> extends ActionKind<Action> {
  readonly source: "platform";
  /**
   * Finds the kind's action of this name. With `accountId`, it throws if the caller cannot run the action on that
   * account.
   */
  find(queries: Queries, caller: Caller, name: string, accountId?: string): Promise<Action | undefined>;
  /** Lists the kind's actions that the caller can see. If two have one name, the catalog keeps the later. */
  list(queries: Queries, caller: Caller): Promise<Action[]>;
  /** The kind's action names that exist in every organization. Only an admin may give a custom action one of them. */
  readonly reservedNames: readonly string[];
  /** Whether the whole organization has a platform action of this name. If so, it counts as reserved. */
  isSharedName?(queries: Queries, caller: Caller, name: string): Promise<boolean>;
  /**
   * Whether another member has a platform action of this name. If so, only an admin may share a custom action that
   * would shadow it.
   */
  isOthersName?(queries: Queries, caller: Caller, name: string): Promise<boolean>;
}

/**
 * Returns `definition.kind`, typed so that its methods accept that definition. TypeScript cannot tell that the two
 * match.
 */
export function kindOf(definition: Definition): ActionKind<Definition> {
  return definition.kind;
}

export function accountOf(definition: Definition): PlatformDefinition["account"] {
  return definition.source === "platform" ? definition.account : undefined;
}

/** Whether the action is only a placeholder, which shows what connecting an account would add. */
export function lacksAccount(definition: Definition): boolean {
  return definition.source === "platform" && definition.integration !== undefined && !definition.account;
}

/** Whether policies and grants may take the action for read-only. */
export function isTrustedReadOnly({ annotations, isMarkedByAdmin }: Definition): boolean {
  return isMarkedByAdmin && annotations.read_only === true;
}

export function isSafeToRetry({ kind, annotations }: Definition): boolean {
  return kind.isAlwaysIdempotent === true || annotations.idempotent === true;
}

export function notReadyError({ message }: NotReady): ApiError {
  return conflict(message, { readiness: "needs_setup" });
}
