import * as z from "zod";
import type { JsonObject } from "../../core/json.ts";
import { suggest } from "../../core/suggest.ts";
import { mention, shorten } from "../../core/text.ts";
import type { Toolbox, Caller as ToolCaller, ToolListing, ToolResult } from "../../core/tool.ts";
import type { CatalogEntry } from "../../sdk/wire/actions.ts";
import type { ToolResult as CallResult } from "../../sdk/wire/agents.ts";
import { id, text } from "../../sdk/wire/common.ts";
import type { Caller } from "../access/callers.ts";
import { toolCall } from "../agents/tool-calls.ts";
import { toolResultOf } from "../agents/tool-results.ts";
import { listCatalog } from "../catalog/catalog.ts";
import { asApiError, badField } from "../errors.ts";
import { newId } from "../ids.ts";
import { byKey, type Call } from "../jobs/call.ts";
import { mayCall } from "../jobs/dispatch.ts";
import type { Gateway } from "../services.ts";
import { checkedPart, checkFaithful } from "../shape.ts";
import { byToolName, portableSchema } from "./portable.ts";

/** Under the 60 seconds after which clients give up. */
const WAIT_MS = 50_000;
const RESEND_WINDOW_MS = 60_000;

const meta = z.object({
  session_id: id.optional(),
  turn_id: id.optional(),
  idempotency_key: text(200).min(1).optional(),
});

function listingOf(name: string, action: CatalogEntry): ToolListing {
  const { read_only, destructive, idempotent } = action.annotations;
  const description = shorten(action.description ?? action.title ?? `Runs ${action.name}.`, 1900);
  return {
    name,
    description: action.approval ? `${description} A person may have to approve it first.` : description,
    inputSchema: portableSchema(action.input_schema),
    annotations: {
      readOnlyHint: read_only,
      destructiveHint: destructive,
      idempotentHint: idempotent,
      openWorldHint: true,
    },
  };
}

function resultOf(
  { status, job_id, interaction_id, output, error, context, metadata }: CallResult,
  remark: string | false,
  canRepeat: boolean,
): ToolResult {
  const next = canRepeat
    ? "Call again with the same input to wait for it; that does not start it again while it is open."
    : "Try again later.";
  const pending = interaction_id
    ? `Not run yet: it waits for a person's approval (${interaction_id}, job ${job_id}).`
    : `Still running, as job ${job_id}.`;
  const dropped = metadata.context_dropped.map(({ index, reason }) => `item ${index} (${reason})`).join(", ");
  return {
    text: status === "active" ? `${pending} ${next}` : (error ?? JSON.stringify(output)),
    isError: status === "failed",
    attachments: context.map(({ name, content }) => `Context app-${name}:\n${content}`),
    notes: [remark, dropped && `Context was dropped: ${dropped}.`]
      .filter((note) => typeof note === "string" && note !== "")
      .map(String),
  };
}

/** The actions that one key may run, as tools. */
export class GatewayTools implements Toolbox {
  readonly instructions =
    "Each tool runs an action on this gateway. If a result says that its outcome is unknown, do not repeat the call.";
  readonly #gateway: Gateway;
  readonly #caller: Caller;

  constructor(gateway: Gateway, caller: Caller) {
    this.#gateway = gateway;
    this.#caller = caller;
  }

  async listTools(): Promise<ToolListing[]> {
    const actions = await this.#actions().catch((error) => Promise.reject(asApiError(error, this.#gateway.log)));
    return [...actions].map(([name, action]) => listingOf(name, action));
  }

  async callTool(name: string, input: JsonObject, { meta: given = {} }: ToolCaller = {}): Promise<ToolResult> {
    try {
      const actions = await this.#actions();
      const action = actions.get(name);
      if (!action)
        return {
          isError: true,
          text: `There is no tool ${mention(name)} for this key. ${suggest(name, [...actions.keys()])}`,
        };
      checkFaithful(input, ["input"]);
      const call = await this.#callOf(action, input, given);
      const { job, joined } = await this.#gateway.pipeline.submit(call);
      // The first answer says at once that a person is needed. A repeat waits for them.
      const latest =
        job.state === "waiting" && !joined
          ? job
          : await this.#gateway.watch.wait(job, job.state === "waiting" ? WAIT_MS / 10 : WAIT_MS);
      const remark =
        joined &&
        call.repeat?.by === "input" &&
        `This joined job ${job.id}, an earlier call with the same input, and did not run it again.`;
      const result = await toolResultOf(this.#gateway, latest);
      return resultOf(
        { ...result, interaction_id: latest.state === "waiting" ? result.interaction_id : undefined },
        remark,
        call.repeat !== undefined,
      );
    } catch (error) {
      return { isError: true, text: asApiError(error, this.#gateway.log).message };
    }
  }

  async #actions(): Promise<Map<string, CatalogEntry>> {
    const catalog = byToolName(await listCatalog(this.#gateway.database, this.#caller));
    // An action with no account is not offered. A worker's is, since its worker may be back in a moment.
    const isOffered = ({ name, source, readiness_reason }: CatalogEntry): boolean =>
      readiness_reason !== "not_configured" && mayCall(this.#caller, { name, isCustom: source === "custom" });
    return new Map([...catalog].filter(([, action]) => isOffered(action)));
  }

  async #callOf(action: CatalogEntry, input: JsonObject, given: JsonObject): Promise<Call> {
    const named = Object.fromEntries(Object.keys(meta.shape).map((key) => [key, given[`foyer/${key}`] ?? given[key]]));
    const { session_id: sessionId, turn_id: turnId, idempotency_key: key } = checkedPart(meta, named, "_meta");
    if (turnId && !sessionId) throw badField("_meta.session_id", "is required with turn_id.");
    const mustJoin = !action.annotations.read_only || action.approval !== undefined;
    const repeat = byKey(key) ?? (mustJoin ? ({ by: "input", withinMs: RESEND_WINDOW_MS } as const) : undefined);
    const request = { actionName: action.name, input, repeat };
    if (!sessionId && this.#caller.kind !== "agent")
      return { ...request, caller: this.#caller, origin: "direct_action_invoke" };
    const inTurn = turnId && key ? { id: key, repeat: { by: "tool_call" } as const } : { id: newId("call") };
    return toolCall(this.#gateway, this.#caller, { ...request, sessionId, turnId, ...inTurn });
  }
}
