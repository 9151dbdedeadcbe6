import type { ActionRunner } from "../actions/runner.ts";
import { localNow } from "../core/fields/calendar.ts";
import { checkFields, withoutNulls } from "../core/fields/check.ts";
import { slotFields } from "../core/fields/rules.ts";
import { inputSchema } from "../core/fields/schema.ts";
import type { Field } from "../core/fields/types.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import { mention } from "../core/text.ts";
import type { CallContext, ToolListing, ToolResult } from "../core/tool.ts";
import type { Action } from "../format/action.ts";
import { availabilityUrl, givesStatusUrl, isStatusUrlOf } from "../format/inbox-addresses.ts";
import { CONFIRM_FIELD } from "./action-tool.ts";
import { truncateToFit } from "./read/paging.ts";

interface InboxCall {
  /** The site's actions that the tool applies to. */
  readonly actions: readonly Action[];
  readonly runner: ActionRunner;
  readonly context: CallContext;
  readonly budget: number;
}

/** A tool that asks an action's endpoint. It is listed only for a site that has an action which it applies to. */
export interface InboxTool {
  readonly name: string;
  readonly description: string;
  readonly isReadOnly: boolean;
  readonly fields: readonly Field[];
  appliesTo(action: Action): boolean;
  run(input: JsonObject, call: InboxCall): Promise<ToolResult>;
}

function refuse(text: string): ToolResult {
  return { isError: true, text };
}

async function read(url: URL, { runner, budget }: InboxCall): Promise<ToolResult> {
  const answer = await runner.read(url);
  return typeof answer === "string" ? refuse(answer) : { text: JSON.stringify(truncateToFit(answer, budget)) };
}

/**
 * The address that asks for an action's free slots, or a sentence for each thing that is wrong. Nobody is asked before
 * it is read, so it holds only dates and values that the site itself lists.
 */
function slotQuestion(action: Action, { date, until, time, choices }: JsonObject): URL | string[] {
  const fields = action.capacity ? slotFields(action.fields, action.capacity) : [];
  const dateField = fields.find(({ type }) => type === "date");
  const timeField = fields.find(({ type }) => type === "time");
  if ((date || until) && !dateField) return [`The slots of ${action.name} have no date.`];
  if (time && !timeField) return [`The slots of ${action.name} have no time.`];
  const values = { ...(isObject(choices) && choices), ...(time && timeField && { [timeField.name]: time }) };
  const listed = fields.filter((field) => field !== dateField).map((field) => ({ ...field, optional: true }));
  const faults = checkFields(listed, values).map(({ message }) => message);
  if (faults.length > 0) return faults;

  const url = availabilityUrl(action);
  const dates = until ? `${date ?? localNow(action.time_zone).date}/${until}` : date;
  if (dateField && dates) url.searchParams.set(dateField.name, String(dates));
  for (const [name, value] of Object.entries(withoutNulls(values))) url.searchParams.set(name, String(value));
  return url;
}

const availability: InboxTool = {
  name: "foyer_availability",
  description:
    "List the slots of a booking action that have room, each with its number of free seats. " +
    "It asks the action's endpoint, books nothing and needs no agreement.",
  isReadOnly: true,
  fields: [
    { name: "action", type: "string", optional: true, description: "Which action, if several take bookings." },
    { name: "date", type: "date", optional: true, description: "The day. Default: every day from today." },
    { name: "until", type: "date", optional: true, description: "The last day of a range that begins on date." },
    { name: "time", type: "time", optional: true, description: "Only this time." },
    {
      name: "choices",
      type: "object",
      optional: true,
      description: 'Only these listed choices of the fields that make a slot, such as {"room":"Terrace"}.',
    },
  ],
  appliesTo: ({ capacity }) => capacity !== undefined,
  async run(input, call): Promise<ToolResult> {
    const named = call.actions.filter(({ name }) => input.action === undefined || name === input.action);
    const [action] = named;
    if (!action || named.length > 1)
      return refuse(`action must be one of ${call.actions.map(({ name }) => mention(name)).join(", ")}.`);
    const question = slotQuestion(action, input);
    return Array.isArray(question) ? refuse(question.join("\n")) : read(question, call);
  },
};

const requestStatus: InboxTool = {
  name: "foyer_request_status",
  description:
    "Read whether a request that an action sent is new, confirmed, declined or cancelled, with the owner's message. " +
    "With cancel, it cancels the request, once the person agrees.",
  isReadOnly: false,
  fields: [
    { name: "status_url", type: "string", optional: false, description: "From the site's reply to the request." },
    { name: "cancel", type: "boolean", optional: true, description: "Cancel the request." },
    CONFIRM_FIELD,
  ],
  appliesTo: givesStatusUrl,
  async run({ status_url: given, cancel, confirm }, call): Promise<ToolResult> {
    const statusUrl = String(given);
    const action = call.actions.find((known) => isStatusUrlOf(known, statusUrl));
    if (!action) return refuse("status_url is not from a reply to one of this site's actions. Pass it on unchanged.");
    if (!cancel) return read(new URL(statusUrl), call);
    return call.runner.cancel(action, { statusUrl, toolName: this.name }, confirm, call.context);
  },
};

export const INBOX_TOOLS: readonly InboxTool[] = [availability, requestStatus];

export function inboxListing(tool: InboxTool, takesConfirmation: boolean): ToolListing {
  const { name, description, fields, isReadOnly } = tool;
  return {
    name,
    description,
    inputSchema: inputSchema(fields.filter((field) => takesConfirmation || field !== CONFIRM_FIELD)),
    annotations: { readOnlyHint: isReadOnly, destructiveHint: !isReadOnly, idempotentHint: true, openWorldHint: true },
  };
}

export async function callInboxTool(tool: InboxTool, given: JsonObject, call: InboxCall): Promise<ToolResult> {
  // Models write null or "" for an argument that they mean to leave out.
  const input = withoutNulls(Object.fromEntries(Object.entries(given).filter(([, value]) => value !== "")));
  const faults = checkFields(tool.fields, input);
  return faults.length > 0 ? refuse(faults.map(({ message }) => message).join("\n")) : tool.run(input, call);
}
