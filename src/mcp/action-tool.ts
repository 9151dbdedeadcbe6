import { inputSchema } from "../core/fields/schema.ts";
import type { Field } from "../core/fields/types.ts";
import { oneLine, shorten } from "../core/text.ts";
import type { ToolListing } from "../core/tool.ts";
import { type Action, CONFIRM_ARGUMENT } from "../format/action.ts";

export const CONFIRM_FIELD: Field = {
  name: CONFIRM_ARGUMENT,
  type: "string",
  optional: true,
  description:
    "Leave this out at first. If the result gives a one-time confirmation, pass it here once the person has agreed.",
};

/** Choices beyond this are still checked, but not listed, so that one site cannot fill an agent's context. */
const MAX_LISTED_CHOICES_LENGTH = 5000;
const MAX_LISTED_CLOSURES = 30;

function listedField({ description, enum: choices, closed, ...field }: Field): Field {
  const fits = JSON.stringify(choices ?? []).length <= MAX_LISTED_CHOICES_LENGTH;
  return {
    ...field,
    description: description && shorten(oneLine(description), 500),
    enum: fits ? choices : undefined,
    closed: closed?.slice(0, MAX_LISTED_CLOSURES),
  };
}

export function actionListing(action: Action, needsConsent: boolean, takesConfirmation: boolean): ToolListing {
  const destination = `Sends to ${new URL(action.endpoint).host}${needsConsent ? ", once the person agrees" : ""}.`;
  return {
    name: action.name,
    // Clients cut a description at about 2,000 characters, and our sentence must survive.
    description: `${shorten(oneLine(action.description), 1600)} ${destination}`,
    inputSchema: inputSchema([...action.fields.map(listedField), ...(takesConfirmation ? [CONFIRM_FIELD] : [])]),
    // A site does not say whether an action is destructive or idempotent, so each hint is MCP's cautious default.
    annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
  };
}
