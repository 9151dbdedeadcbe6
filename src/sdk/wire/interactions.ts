import * as z from "zod";
import { flag, id, jsonObject, label, pageQuery, tags, text, timestamp, timestamps } from "./common.ts";

const kind = z.enum(["request_approval", "request_review", "request_information"]);
const status = z.enum(["pending", "completed", "expired", "cancelled"]);
const answer = z.union([z.boolean(), text(10_000)], "must be true, false or a string");

const question = z.strictObject({
  mode: z.enum(["confirm", "select", "input"]),
  options: z
    .array(z.strictObject({ value: label, label: label.optional() }))
    .min(1)
    .max(100)
    .optional(),
});

const resolutionPolicy = z.strictObject({
  type: z.enum(["any_of", "all_of", "quorum"]),
  threshold: z.int().min(1).optional(),
});

const asked = {
  kind,
  title: label,
  description: text(10_000).optional(),
  target_user_ids: z.array(id).min(1).max(100),
  context: jsonObject.optional(),
  tags: tags.optional(),
};

export const createInteraction = z.strictObject({
  ...asked,
  spec: question.optional(),
  expires_at: timestamp.optional().describe("Default: in 30 days."),
  require_all: z.boolean().optional(),
  resolution_policy: resolutionPolicy.optional(),
});

export const respondRequest = z.strictObject({
  value: answer,
  comment: text(2000).optional(),
  action: z.literal("submit").optional(),
});

const response = z.object({
  id,
  interaction_id: id,
  response_kind: z.literal("response"),
  state: z.literal("submitted"),
  responder_user_id: id,
  value: answer,
  comment: z.string().optional(),
  responded_at: timestamp,
  ...timestamps,
});

const requirement = z.object({
  policy: z.string().optional().describe("Absent for the action's own rule."),
  approver_ids: z.array(id),
  approver_roles: z.array(z.string()).optional(),
  target_user_ids: z.array(id).describe("The people who were asked under this rule."),
});

export const interaction = z.object({
  id,
  ...asked,
  status,
  spec: question,
  resolution_policy: resolutionPolicy,
  requirements: z.array(requirement).optional().describe("For a held call: the rules, of which each needs a yes."),
  job_id: id.optional().describe("The held call that this decides. Its context shows the exact input."),
  session_id: id.optional(),
  created_by: id,
  owner: z.object({ kind: z.literal("team"), id: z.null() }),
  visibility: z.literal("private"),
  posture: z.literal("shared_with_group"),
  responses: z.array(response),
  outcome: answer.optional(),
  responder: z.object({ user_id: id }).optional(),
  resolved_by: id.optional(),
  resolving_response_id: id.optional(),
  cancel_reason: z.string().optional(),
  expires_at: timestamp,
  completed_at: timestamp.optional(),
  ...timestamps,
});

export const interactionQuery = z.strictObject({
  status: status.optional(),
  kind: kind.optional(),
  session_id: id.optional(),
  target_user_id: id.optional(),
  inbox: flag.optional().describe("Only those addressed to you."),
  ...pageQuery,
});

export const auditEvent = z.object({
  id,
  type: z.string(),
  actor_principal_id: id,
  subject_id: id,
  details: jsonObject,
  created_at: timestamp,
});

export type CreateInteraction = z.input<typeof createInteraction>;
export type Requirement = z.output<typeof requirement>;
export type Respond = z.input<typeof respondRequest>;
export type Interaction = z.output<typeof interaction>;
export type InteractionQuery = Partial<z.output<typeof interactionQuery>>;
export type AuditEvent = z.output<typeof auditEvent>;
