import * as z from "zod";
import { catalogEntry } from "./actions.ts";
import { id, jsonObject, label, pageQuery, tags, text, timestamp, timestamps } from "./common.ts";
import { invokeRequest, invokeResult } from "./jobs.ts";

const selector = z.strictObject({
  selector_type: z
    .enum(["exact", "group", "platform", "custom", "wildcard"])
    .default("exact")
    .describe(
      "exact: one name. group: a dotted prefix. platform: one provider's prefix. custom: custom actions. wildcard: all.",
    ),
  selector: text(200).default("*"),
  exclude: z.boolean().optional().describe("Takes these actions away, whatever other selectors grant."),
  read_only: z.boolean().optional().describe("Matches only the actions that an admin marked as read-only."),
});

const integrationAccess = z.strictObject({
  provider: id.describe("The prefix of its actions, such as email."),
  act_as_user: z.boolean().optional().describe("Prefer the account of the person whose key drives the turn."),
  pin: id.optional().describe("Use only this account."),
});

export const createAgent = z.strictObject({
  name: label,
  description: text(2000).optional(),
  tool_selectors: z.array(selector).max(200).optional().describe("With none, the agent has no actions."),
  integration_access: z.array(integrationAccess).max(50).optional(),
  tags: tags.optional(),
});

const agentStatus = z.enum(["active", "inactive"]);
export const updateAgent = createAgent.partial().extend({ status: agentStatus.optional() });
export const agent = z.object({
  id,
  principal_id: id,
  ...createAgent.required({ tool_selectors: true, integration_access: true }).shape,
  status: agentStatus,
  ...timestamps,
});
export const agentQuery = z.strictObject({
  name: label.optional(),
  principal_id: id.optional(),
  status: agentStatus.optional(),
  ...pageQuery,
});

export const agentTools = z.object({
  agent_id: id,
  policy_hash: z.string(),
  tools: z.array(catalogEntry),
  skills: z.array(z.never()),
  warnings: z.array(z.string()).describe("Selectors that match nothing."),
});

export const createSession = z.strictObject({ agent_id: id });
export const session = z.object({
  id,
  agent_id: id,
  created_by: id,
  last_sequence: z.int(),
  covers_through_sequence: z.int().describe("Messages up to here are outside the active window."),
  ...timestamps,
});
export const sessionQuery = z.strictObject({ agent_id: id.optional(), ...pageQuery });

const contextItem = z.strictObject({ name: z.string(), content: z.string() });
const content = z
  .union([z.string(), z.array(jsonObject).max(1000)], "must be a string, or a list of blocks")
  .optional();

export const startTurn = z.strictObject({
  role: z.literal("user").optional(),
  content,
  context: z.array(contextItem).optional(),
  idempotency_key: text(255).min(1).optional().describe("A repeat gives the same turn."),
});
export const completeTurn = z.strictObject({ content: content.describe("The agent's answer, for the transcript.") });

export const turn = z.object({
  id,
  session_id: id,
  status: z.enum(["running", "completed", "failed", "cancelled"]),
  error_type: z.literal("expired").optional(),
  expires_at: timestamp.optional(),
  created_at: timestamp,
  finished_at: timestamp.optional(),
});
export const startedTurn = z.object({ session, turn, deduped: z.boolean().optional() });

export const toolCall = z.strictObject({
  id: text(200).min(1).describe("With the session and the turn, this is the call's idempotency key."),
  name: id,
  input: invokeRequest.shape.input,
  timeout_seconds: invokeRequest.shape.timeout_seconds,
});

const droppedContext = z.object({ index: z.int(), name: z.string().optional(), reason: z.string() });
export const toolResult = invokeResult.extend({
  context: z.array(contextItem).describe("The items that this call newly recorded."),
  metadata: z.object({ context_dropped: z.array(droppedContext) }),
});

export const message = z.object({
  id,
  session_id: id,
  turn_id: id.optional(),
  sequence: z.int(),
  role: z.enum(["user", "assistant", "tool", "system", "compaction"]),
  content: z.array(jsonObject),
  covers_through_sequence: z.int().optional(),
  created_at: timestamp,
});

const sequence = z.coerce.number<number>().int().min(0).optional();
export const messageQuery = z.strictObject({
  include: z.literal("context").optional(),
  window: z.literal("active").optional().describe("Only the latest summary and what follows it."),
  after_sequence: sequence,
  before_sequence: sequence,
  cursor: sequence,
  order: z.enum(["asc", "desc"]).default("asc"),
  limit: z.coerce.number<number>().int().min(1).max(200).default(200),
});

export const compactRequest = z.strictObject({ summary: z.string().min(1) });

export type Selector = z.output<typeof selector>;
export type IntegrationAccess = z.output<typeof integrationAccess>;
export type CreateAgent = z.input<typeof createAgent>;
export type UpdateAgent = z.input<typeof updateAgent>;
export type Agent = z.output<typeof agent>;
export type AgentTools = z.output<typeof agentTools>;
export type Session = z.output<typeof session>;
export type ContextItem = z.output<typeof contextItem>;
export type DroppedContext = z.output<typeof droppedContext>;
export type StartTurn = z.input<typeof startTurn>;
export type Turn = z.output<typeof turn>;
export type StartedTurn = z.output<typeof startedTurn>;
export type ToolCall = z.input<typeof toolCall>;
export type ToolResult = z.output<typeof toolResult>;
export type Message = z.output<typeof message>;
export type MessageQuery = z.input<typeof messageQuery>;
