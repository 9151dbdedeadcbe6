import * as z from "zod";
import { id, jsonObject, pageQuery, text, timestamp } from "./common.ts";

export const REQUEST_STATUSES = ["new", "confirmed", "declined", "cancelled", "done", "spam"] as const;

const status = z.enum(REQUEST_STATUSES);
const message = text(2000).describe("The owner's words for the guest, which go with the status.");
const reference = z.string().describe("What the sender was told, such as K7QF-2M9X.");

export const receipt = z.object({ status: z.literal("received"), reference });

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
  created_at: timestamp,
});

export const inboxFilter = z.strictObject({
  action_name: id.optional(),
  status: status.optional(),
  search: text(200).optional().describe("Text in the reference or the input."),
});

export const inboxQuery = inboxFilter.extend(pageQuery);
export const updateRequest = z.strictObject({ status, message: message.optional() });

export type RequestStatus = z.output<typeof status>;
export type Receipt = z.output<typeof receipt>;
export type InboxRequest = z.output<typeof inboxRequest>;
export type InboxFilter = z.output<typeof inboxFilter>;
export type InboxQuery = z.input<typeof inboxQuery>;
export type UpdateRequest = z.input<typeof updateRequest>;
