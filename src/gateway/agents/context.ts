import { childOf, isList, type Json } from "../../core/json.ts";
import { shorten } from "../../core/text.ts";
import type { ContextItem, DroppedContext } from "../../sdk/wire/agents.ts";

export const CONTEXT_LIMITS = {
  items: 8,
  nameLength: 64,
  itemBytes: 8 * 1024,
  batchBytes: 16 * 1024,
  turnBytes: 64 * 1024,
};
const MAX_REPORTED_DROPS = 100;

/** Why an item is not recorded. Each completes a sentence that begins with the item. */
export const DROP_REASONS = {
  not_a_list: "must be a list",
  invalid_name: `must have a name of up to ${CONTEXT_LIMITS.nameLength} lowercase letters, digits and -, starting with a letter`,
  invalid_content: "must have content that is UTF-8 text, and not empty",
  item_too_large: `must have at most ${CONTEXT_LIMITS.itemBytes} bytes of content`,
  duplicate_name: "repeats a name",
  too_many_items: `is past the limit of ${CONTEXT_LIMITS.items} items`,
  response_too_large: `takes the content past ${CONTEXT_LIMITS.batchBytes} bytes in all`,
  turn_limit: `takes the turn's context past ${CONTEXT_LIMITS.turnBytes} bytes`,
  turn_closed: "came after the turn had ended",
};

export type Dropped = DroppedContext & { readonly reason: keyof typeof DROP_REASONS };

export interface ValidatedContext {
  readonly items: (ContextItem & { readonly index: number })[];
  readonly dropped: Dropped[];
}

function reasonToDrop(
  name: Json | undefined,
  content: Json | undefined,
  accepted: readonly ContextItem[],
): Dropped["reason"] | undefined {
  if (typeof name !== "string" || !/^[a-z][a-z0-9-]*$/.test(name) || name.length > CONTEXT_LIMITS.nameLength)
    return "invalid_name";
  if (typeof content !== "string" || content === "" || !content.isWellFormed()) return "invalid_content";
  const bytes = Buffer.byteLength(content);
  if (bytes > CONTEXT_LIMITS.itemBytes) return "item_too_large";
  if (accepted.some((item) => item.name === name)) return "duplicate_name";
  if (accepted.length === CONTEXT_LIMITS.items) return "too_many_items";
  const total = accepted.reduce((sum, item) => sum + Buffer.byteLength(item.content), bytes);
  return total > CONTEXT_LIMITS.batchBytes ? "response_too_large" : undefined;
}

/**
 * Applies the limits of one response or request. Items are taken in order, and a bad one is dropped without affecting
 * the others.
 */
export function validateContext(given: Json | undefined): ValidatedContext {
  const validated: ValidatedContext = { items: [], dropped: [] };
  if (given !== undefined && given !== null && !isList(given))
    validated.dropped.push({ index: 0, reason: "not_a_list" });
  for (const [index, item] of (isList(given) ? given : []).entries()) {
    const name = childOf(item, "name");
    const content = childOf(item, "content");
    const reason = reasonToDrop(name, content, validated.items);
    if (!reason) validated.items.push({ index, name: String(name), content: String(content) });
    else if (validated.dropped.length < MAX_REPORTED_DROPS)
      validated.dropped.push({ index, name: typeof name === "string" ? shorten(name, 100) : undefined, reason });
  }
  return validated;
}
