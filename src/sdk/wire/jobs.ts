import * as z from "zod";
import { definitionScope } from "./actions.ts";
import { id, jsonObject, pageQuery, text, timestamp } from "./common.ts";

const outcome = z
  .enum(["not_sent", "sent", "unconfirmed", "unknown"])
  .describe(
    "not_sent: nothing left, or the receiver said that it did nothing. sent: it was taken. unconfirmed: it failed, and may have had an effect. unknown: no answer came.",
  );

export const invokeRequest = z.strictObject({
  input: jsonObject.default({}),
  timeout_seconds: z
    .int()
    .min(1)
    .max(120)
    .default(30)
    .describe("How long to wait for the result. The job goes on after it."),
  account_id: id.optional().describe("For a provider's action: the account to use."),
  dry_run: z.boolean().default(false).describe("Check the input and run nothing. For read-only actions."),
});

export const invokeResult = z.object({
  status: z.enum(["completed", "active", "failed"]),
  job_id: id.optional().describe("Absent for a dry run."),
  interaction_id: id.optional().describe("The approval that the call needs."),
  outcome: outcome.optional(),
  output: jsonObject.optional(),
  error: z.string().optional(),
  error_type: z.string().optional(),
});

/** The fields that a job shares with its audit record, which the API calls an invocation. */
const facts = z.object({
  action_name: z.string(),
  actor_principal_id: id,
  client: z
    .object({ id: z.string(), name: z.string() })
    .optional()
    .describe("The assistant that made the call for its person, by OAuth."),
  agent_id: id.optional(),
  driven_by: id.optional().describe("Whose key made an agent's call, if not the agent's own."),
  session_id: id.optional(),
  agent_turn_id: id.optional(),
  tool_call_id: id.optional(),
  account_id: id.optional(),
  request_id: id.optional().describe("The X-Request-Id of the request that made it."),
  traceparent: z.string().optional().describe("The W3C Trace Context of that request."),
  delivery_id: id.optional(),
  interaction_id: id.optional(),
  decided_by: id.optional().describe("Who approved or denied it."),
  resolved_by: id.optional(),
  resolved_at: timestamp.optional(),
  resolution_note: z.string().optional(),
});

export const job = invokeResult.extend({
  id,
  job_id: id,
  ...facts.shape,
  state: z.enum(["waiting", "queued", "running", "completed", "failed"]),
  input: jsonObject,
  attempts: z.int(),
  cancel_requested_at: timestamp.optional(),
  created_at: timestamp,
  finished_at: timestamp.optional(),
});

export const jobQuery = z.strictObject({
  outcome: outcome.optional(),
  status: invokeResult.shape.status.optional(),
  action_name: id.optional(),
  ...pageQuery,
});

export const cancelRequest = z.strictObject({ reason: text(1000).optional() });

export const resolveRequest = z.strictObject({
  outcome: z
    .enum(["sent", "not_sent"])
    .describe("What you found at the endpoint. After not_sent, a repeat of the key tries again."),
  output: jsonObject.optional().describe("The result, if it was sent."),
  note: text(1000).optional(),
});

export const invocation = z.object({
  id,
  job_id: id,
  ...facts.shape,
  action_id: id.optional(),
  definition_scope: definitionScope,
  invocation_format: z.string().optional(),
  schema_version: z.int().optional(),
  source: z.string(),
  status: z.enum(["success", "failed"]),
  outcome,
  retry_count: z.int(),
  actor_principal_type: z.string(),
  correlation_id: id.optional(),
  secret_version: z.int().optional(),
  http_status: z.int().optional(),
  parameters: jsonObject,
  output_summary: jsonObject.optional(),
  error_type: z.string().optional(),
  error_message: z.string().optional(),
  started_at: timestamp,
  finished_at: timestamp,
});

export const invocationQuery = z.strictObject({
  job_id: id.optional(),
  environment_id: id.optional().describe("Foyer has no environments, so this matches nothing."),
  action_name: id.optional(),
  action_id: id.optional(),
  definition_scope: definitionScope.optional(),
  secret_version: z.coerce
    .number<number>()
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .optional(),
  delivery_id: id.optional(),
  correlation_id: id.optional(),
  status: id.optional().describe("success or failed."),
  finished_after: timestamp.optional(),
  outcome: outcome.optional(),
  ...pageQuery,
});

export type JobFacts = z.output<typeof facts>;
export type InvokeResult = z.output<typeof invokeResult>;
export type Job = z.output<typeof job>;
export type JobQuery = z.input<typeof jobQuery>;
export type ResolveRequest = z.input<typeof resolveRequest>;
export type Invocation = z.output<typeof invocation>;
export type InvocationQuery = z.input<typeof invocationQuery>;

export const worker = z.object({
  id,
  worker_instance_id: id,
  principal_id: id,
  draining: z.boolean(),
  connected_at: timestamp,
});
export type ConnectedWorker = z.output<typeof worker>;
