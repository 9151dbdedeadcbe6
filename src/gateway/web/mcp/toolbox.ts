import * as z from "zod";
import type { JsonObject } from "../../../core/json.ts";
import { suggest } from "../../../core/suggest.ts";
import { mention, shorten } from "../../../core/text.ts";
import type { CallContext, Toolbox, ToolListing, ToolResult } from "../../../core/tool.ts";
import { id, text } from "../../../sdk/wire/common.ts";
import { type Caller, keyHolderOf } from "../../access/callers.ts";
import { toolCall } from "../../agents/tool-calls.ts";
import { toolResultOf } from "../../agents/tool-results.ts";
import { asApiError, badField, notFound } from "../../base/errors.ts";
import { newId } from "../../base/ids.ts";
import { mapInBatches } from "../../base/in-batches.ts";
import { type Trace, validTraceparent } from "../../base/trace.ts";
import { checkStorable, validate, validateField } from "../../base/validation.ts";
import type { Definition } from "../../catalog/action-kind.ts";
import { lacksAccount } from "../../catalog/action-kind.ts";
import { readPoliciesCovering } from "../../catalog/policies.ts";
import { mayCall } from "../../jobs/authorization.ts";
import type { Deduplication } from "../../jobs/call.ts";
import { byKey, type Call } from "../../jobs/call.ts";
import { findJob } from "../../jobs/history.ts";
import type { JobRow } from "../../jobs/job.ts";
import { markResultGiven } from "../../jobs/keyless-repeats.ts";
import type { Gateway } from "../http/gateway.ts";
import { listedSchema } from "./listed-schema.ts";
import { byToolName, stemOf } from "./names.ts";
import { toolResultFor } from "./results.ts";

/** This must stay under the 60 seconds after which clients give up. */
const WAIT_MS = 50_000;
/** A person takes longer than any call can wait, so a repeat waits only in case they are just answering. */
const APPROVAL_WAIT_MS = 5000;

const meta = z.object({
  session_id: id.optional(),
  turn_id: id.optional(),
  idempotency_key: text(200).min(1).optional(),
});

const jobResultInput = z.strictObject({ job_id: id });

export const JOB_RESULT_TOOL: ToolListing = {
  name: "foyer_job_result",
  description:
    "Get the result of an earlier call that was still running or waiting for approval. It waits up to 50 seconds, and never starts anything.",
  inputSchema: {
    type: "object",
    properties: { job_id: { type: "string", description: "The id that the call gave, which begins with job_." } },
    required: ["job_id"],
    additionalProperties: false,
  },
  annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
};

/** The catalog gives the same definition for as long as an action is unchanged. */
const listedSchemas = new WeakMap<Definition, ToolListing["inputSchema"]>();

function listedSchemaOf(action: Definition): ToolListing["inputSchema"] {
  const schema =
    listedSchemas.get(action) ??
    listedSchema(JSON.parse(action.inputSchema ?? "{}"), { readsNullAsAbsent: Boolean(action.row?.input_fields) });
  listedSchemas.set(action, schema);
  return schema;
}

export function listingOf(name: string, action: Definition): ToolListing {
  const { read_only: readOnly = false, idempotent = false, destructive } = action.annotations;
  const description = shorten(action.description ?? action.title ?? `Runs ${action.name}.`, 1900);
  return {
    name,
    description: action.row?.approval ? `${description} A person may have to approve it first.` : description,
    inputSchema: listedSchemaOf(action),
    annotations: {
      readOnlyHint: readOnly,
      // The protocol takes a write to be destructive unless someone has said that it is not.
      destructiveHint: destructive ?? !readOnly,
      idempotentHint: idempotent,
      openWorldHint: true,
    },
  };
}

/**
 * A read-only call may be repeated on purpose, so it is deduplicated only if each repeat would ask for approval again.
 */
async function keylessDeduplicationFor(
  { database }: Gateway,
  { orgId }: Caller,
  action: Definition,
): Promise<Deduplication | undefined> {
  const runsAgain =
    action.annotations.read_only &&
    !action.row?.approval &&
    (await readPoliciesCovering(database, orgId, action)).length === 0;
  return runsAgain ? undefined : { by: "input_until_answered" };
}

/** The actions that one key may run, as tools. It serves one request. */
export class GatewayTools implements Toolbox {
  readonly instructions =
    "Each tool runs an action on this gateway. If a result says that its outcome is unknown, do not repeat the call.";
  readonly #gateway: Gateway;
  readonly #caller: Caller;
  readonly #trace: Trace;
  readonly #hasGivenUp: () => boolean;

  /** `hasGivenUp` tells whether the client has stopped waiting for the answer. */
  constructor(gateway: Gateway, caller: Caller, trace: Trace, hasGivenUp: () => boolean) {
    this.#gateway = gateway;
    this.#caller = caller;
    this.#trace = trace;
    this.#hasGivenUp = hasGivenUp;
  }

  async listTools(): Promise<ToolListing[]> {
    const actions = await this.actions().catch((error) => Promise.reject(asApiError(error, this.#gateway.log)));
    const listings = await mapInBatches([...actions], ([name, action]) => listingOf(name, action));
    return actions.size === 0 || actions.has(JOB_RESULT_TOOL.name) ? listings : [...listings, JOB_RESULT_TOOL];
  }

  async callTool(name: string, input: JsonObject, { meta: given = {} }: CallContext = {}): Promise<ToolResult> {
    try {
      const action = await this.#actionOf(name);
      if (action) return await this.#runAction(action, input, given);
      if (name === JOB_RESULT_TOOL.name) return await this.jobResult(input);
      const actions = await this.actions();
      return {
        isError: true,
        text: `There is no tool ${mention(name)} for this key. ${suggest(name, [...actions.keys()])}`,
      };
    } catch (error) {
      return this.refusal(error);
    }
  }

  refusal(error: unknown): ToolResult {
    return { isError: true, text: asApiError(error, this.#gateway.log).message };
  }

  async #runAction(action: Definition, input: JsonObject, given: JsonObject): Promise<ToolResult> {
    checkStorable(input, ["input"]);
    const call = await this.#callOf(action, input, given);
    const { job, joined } = await this.#gateway.pipeline.submit(call);
    // The first answer says at once that a person is needed.
    const approvalWaitMs = joined ? APPROVAL_WAIT_MS : 0;
    const latest = await this.#gateway.jobs.wait(job, job.state === "waiting" ? approvalWaitMs : WAIT_MS);
    const hasResultTool = latest.finished_at === null && !(await this.#actionOf(JOB_RESULT_TOOL.name));
    const advice = [
      hasResultTool ? `Call ${JOB_RESULT_TOOL.name} with that job's id to wait for it.` : "Try again later.",
      call.deduplication
        ? "Call again with the same input if you prefer; that waits too, and does not start it again."
        : "",
    ];
    const result = await this.#give(latest, advice.join(" ").trim());
    if (!joined || call.deduplication?.by !== "input_until_answered") return result;
    const remark = `This joined job ${job.id}, an earlier call with the same input, and did not run it again.`;
    return { ...result, notes: [remark, ...(result.notes ?? [])] };
  }

  async jobResult(input: JsonObject): Promise<ToolResult> {
    const { job_id: jobId } = validate(jobResultInput, input, "body");
    const job = await findJob(this.#gateway.database, this.#caller, jobId);
    if ((job.driver_id ?? job.caller_id) !== keyHolderOf(this.#caller)) throw notFound("job", jobId);
    if (this.#caller.client && job.key_id !== this.#caller.keyId) {
      // An assistant may have joined another of its person's calls, but only one of an action that it was given.
      const actions = [...(await this.actions()).values()];
      if (!actions.some(({ name }) => name === job.action_name)) throw notFound("job", jobId);
    }
    return this.#give(
      await this.#gateway.jobs.wait(job, WAIT_MS),
      `Call ${JOB_RESULT_TOOL.name} again to go on waiting.`,
    );
  }

  async #give(job: JobRow, howToWait: string): Promise<ToolResult> {
    const result = toolResultFor(this.#gateway.catalog, job, await toolResultOf(this.#gateway, job), howToWait);
    if (!this.#hasGivenUp()) await markResultGiven(this.#gateway.database, job);
    return result;
  }

  /** Reads only the actions that could have this tool name, or clash with one that has. */
  async #actionOf(toolName: string): Promise<Definition | undefined> {
    const stem = stemOf(toolName);
    return stem === undefined ? undefined : (await this.actions(stem)).get(toolName);
  }

  /** The actions that are offered, by tool name. `stem` is as the catalog's `list` takes it. */
  async actions(stem?: string): Promise<Map<string, Definition>> {
    const catalog = byToolName(await this.#gateway.catalog.list(this.#caller, stem));
    // An action with no account is not offered. A worker's is, since its worker may be back in a moment.
    const isOffered = (action: Definition): boolean => !lacksAccount(action) && mayCall(this.#caller, action);
    return new Map([...catalog].filter(([, action]) => isOffered(action)));
  }

  async #callOf(action: Definition, input: JsonObject, given: JsonObject): Promise<Call> {
    const named = Object.fromEntries(Object.keys(meta.shape).map((key) => [key, given[`foyer/${key}`] ?? given[key]]));
    const { session_id: sessionId, turn_id: turnId, idempotency_key: key } = validateField(meta, named, "_meta");
    if (sessionId && this.#caller.client) throw badField("_meta.session_id", "needs an API key, and not a token.");
    if (turnId && !sessionId) throw badField("_meta.session_id", "is required with turn_id.");
    const deduplication = byKey(key) ?? (await keylessDeduplicationFor(this.#gateway, this.#caller, action));
    // MCP carries a call's own trace context in `_meta`.
    const trace = { ...this.#trace, traceparent: validTraceparent(given.traceparent) ?? this.#trace.traceparent };
    const request = { actionName: action.name, input, trace, deduplication, owesResult: deduplication !== undefined };
    if (!sessionId && this.#caller.kind !== "agent")
      return { ...request, caller: this.#caller, origin: "direct_action_invoke" };
    const inTurn = turnId && key ? { id: key, deduplication: { by: "tool_call" } as const } : { id: newId("call") };
    return toolCall(this.#gateway, this.#caller, { ...request, sessionId, turnId, ...inTurn });
  }
}
