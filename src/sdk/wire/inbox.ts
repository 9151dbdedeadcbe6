import * as z from "zod";
import { id, jsonObject, pageQuery, text, timestamp } from "./common.ts";

export const REQUEST_STATUSES = ["new", "confirmed", "declined", "cancelled", "done", "spam"] as const;

const status = z.enum(REQUEST_STATUSES);
const message = text(2000).describe("The owner's words for the guest, which go with the status.");
const reference = z.string().describe("What the sender was told, such as K7QF-2M9X.");

export const receipt = z.object({
  status: z.literal("received"),
  reference,
  status_url: z
    .string()
    .optional()
    .describe("Where the guest reads the answer. A repeat from another client with no key lacks it."),
});

export const guestStatus = z.object({ status: status.exclude(["spam"]), message: message.optional() });

export const inboxRequest = z.object({
  id,
  reference,
  action_name: z.string(),
  title: z.string().describe("The action's title when the request came."),
  input: jsonObject,
  status,
  message: message.optional(),
  source: z.string().describe("public_request, direct_action_invoke or agent_tool_call."),
  job_id: id,
  email_status: z
    .enum(["pending", "sent", "failed", "over_limit"])
    .optional()
    .describe("Absent if the action notifies nobody."),
  email_error: z.string().optional(),
  guest_email_status: z
    .enum(["pending", "sent", "failed"])
    .optional()
    .describe("The email about the latest answer. Absent if there is no answer, or no address."),
  guest_email_error: z.string().optional(),
  created_at: timestamp,
});

export const unpushedRequest = z.object({
  id,
  action_name: z.string(),
  input: jsonObject,
  cause: z.string().describe("The action, field or choice that the gateway does not know."),
  created_at: timestamp,
});

export const inboxFilter = z.strictObject({
  action_name: id.optional(),
  status: status.optional(),
  search: text(200).optional().describe("Words that must all be in the reference or the input's values."),
});

export const inboxQuery = inboxFilter.extend(pageQuery);
export const updateRequest = z.strictObject({ status, message: message.optional() });

export const inboxPage = z.object({
  items: z.array(inboxRequest),
  has_more: z.boolean(),
  next_cursor: z.string().optional(),
  total: z.number().describe("How many requests match, on all pages."),
});

export const selection = z.strictObject({
  ids: z.array(id).min(1).max(1000).optional().describe("Ids or references. Give these or a filter."),
  filter: inboxFilter.optional().describe("Selects the newest 1,000 that match. It needs at least one condition."),
});
export const markMany = selection.extend(updateRequest.shape);

export const changedMany = z.object({
  changed: z.number(),
  refused: z.array(z.object({ id, code: z.string(), message: z.string() })).describe("These were left as they were."),
  has_more: z.boolean().describe("Whether the filter matches more than one call takes."),
});

export type InboxPage = z.output<typeof inboxPage>;
export type Selection = z.output<typeof selection>;
export type MarkMany = z.output<typeof markMany>;
export type ChangedMany = z.output<typeof changedMany>;
export type RequestStatus = z.output<typeof status>;
export type GuestStatus = z.output<typeof guestStatus>;
export type UnpushedRequest = z.output<typeof unpushedRequest>;
export type Receipt = z.output<typeof receipt>;
export type InboxRequest = z.output<typeof inboxRequest>;
export type InboxFilter = z.output<typeof inboxFilter>;
export type InboxQuery = z.input<typeof inboxQuery>;
export type UpdateRequest = z.input<typeof updateRequest>;
