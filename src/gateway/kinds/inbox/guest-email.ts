import { type Field, valueType } from "../../../core/fields/types.ts";
import { childOf, type JsonObject } from "../../../core/json.ts";
import { oneLine, shorten } from "../../../core/text.ts";
import { fieldsOf } from "../../catalog/input.ts";
import type { Queries } from "../../store/database.ts";
import { GuestWords } from "./guest-words.ts";
import { actionOf, type RequestRow } from "./request-row.ts";

/** The value of the action's first email field. If it declares none, it is the first value that is an address. */
export async function guestAddress(queries: Queries, request: RequestRow): Promise<string | undefined> {
  const input: JsonObject = JSON.parse(request.input);
  const action = await actionOf(queries, request);
  const declared = (action && fieldsOf(action))?.filter(({ type }) => type === "email") ?? [];
  const values = declared.length > 0 ? declared.map(({ name }) => childOf(input, name)) : Object.values(input);
  return values.find((value): value is string => valueType("email").accepts(value ?? null));
}

/** Anyone can give another person's address, so the email quotes nothing that the sender could word. */
function isQuotable(field: Field, input: JsonObject): boolean {
  const value = childOf(input, field.name) ?? null;
  if (field.enum) return [value].flat().every((item) => field.enum?.includes(item));
  const hasFixedForm = ["date", "time", "datetime", "integer", "number", "boolean"].includes(field.type);
  return hasFixedForm && valueType(field.type).accepts(value);
}

/** The input of `email.send` that tells a guest of the owner's answer. */
export async function emailToGuest(
  queries: Queries,
  request: RequestRow,
  statusUrl: string | undefined,
): Promise<JsonObject> {
  const input: JsonObject = JSON.parse(request.input);
  const action = await actionOf(queries, request);
  const words = new GuestWords(action);
  const { site_name: siteName, site_url: siteUrl } = words.pages;
  const answer = request.status === "confirmed" ? "confirmed" : "declined";
  const facts = ((action && fieldsOf(action)) ?? [])
    .filter((field) => isQuotable(field, input))
    .map((field) => `${words.label(field.name)}: ${words.value(field, input[field.name])}`);
  const subject = [siteName ?? words.title, `${words.say(`${answer}_heading`)} (${request.reference})`];
  const paragraphs = [
    [words.say(`${answer}_text`)],
    [request.message],
    [words.title, `${words.say("reference")}: ${request.reference}`, ...facts],
    statusUrl ? [words.say("email_link"), statusUrl] : [],
    [siteName, siteUrl],
  ].map((lines) => lines.filter(Boolean).join("\n"));
  return {
    to: await guestAddress(queries, request),
    subject: shorten(oneLine(subject.filter(Boolean).join(": ")), 400),
    text: `${paragraphs.filter(Boolean).join("\n\n")}\n`,
  };
}
