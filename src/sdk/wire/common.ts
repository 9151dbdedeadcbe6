import * as z from "zod";
import { isObject, type JsonObject } from "../../core/json.ts";

// The API's shapes. The gateway checks requests with them and builds its OpenAPI document from them. The client
// imports only their types.

export function text(maxLength: number): z.ZodString {
  return z
    .string()
    .max(maxLength)
    .refine((value) => !value.includes("\0") && value.isWellFormed(), "must hold no NUL or half of a surrogate pair");
}

export const label = text(200).regex(/^[^\p{Cc}]*[^\s\p{Cc}][^\p{Cc}]*$/u, "must be one line that is not blank");
export const id = text(200).min(1);
export const timestamp = z.iso.datetime({ offset: true });
export const jsonObject = z.custom<JsonObject>(isObject, "must be an object").meta({ type: "object" });

/** One bare address: no name, list, comment or line break can hide in it. */
export const EMAIL_ADDRESS = "^[A-Za-z0-9#$&'*+/=?^_{|}~.-]+@[A-Za-z0-9-]+(\\.[A-Za-z0-9-]+)*$";

export const tags = z
  .record(
    text(128)
      .min(1)
      .refine((key) => !key.startsWith("mobius:"), "is reserved"),
    text(256),
  )
  .refine((all) => Object.keys(all).length <= 8, "must have at most 8 tags");

export const timestamps = { created_at: timestamp, updated_at: timestamp };

/** Query strings carry only text, so these convert it. */
export const flag = z.stringbool();
export const pageQuery = {
  cursor: id.optional().describe("The next_cursor of the previous page."),
  limit: z.coerce.number<number>().int().min(1).max(100).default(20),
};

/** One page of a paginated list. */
export interface Paginated<Item> {
  items: Item[];
  has_more: boolean;
  next_cursor?: string;
}

export function pageOf<Item extends z.ZodType>(item: Item): z.ZodType<Paginated<z.output<Item>>> {
  return z.object({ items: z.array(item), has_more: z.boolean(), next_cursor: z.string().optional() });
}

export function listOf<Item extends z.ZodType>(item: Item): z.ZodType<{ items: z.output<Item>[] }> {
  return z.object({ items: z.array(item) });
}

export const errorBody = z.object({
  error: z.object({ code: z.string(), message: z.string(), details: jsonObject.optional() }),
});
