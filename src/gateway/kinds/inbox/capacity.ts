import { childOf, type JsonObject } from "../../../core/json.ts";
import { OUTCOME_HEADER } from "../../../core/outcome.ts";
import { count } from "../../../core/text.ts";
import { ApiError } from "../../base/errors.ts";
import type { ActionRow } from "../../catalog/custom-action.ts";
import { exactlyOne, one, type Queries } from "../../store/database.ts";
import { assignments, sql } from "../../store/sql.ts";
import { HOLDS_SEATS, nearestFreeSlots, type Schedule, scheduleOf, slotDate, slotKey } from "./free-slots.ts";

export const SLOT_FULL = "slot_full";

interface StoredRequest {
  readonly id: string;
  /** The input, as JSON. */
  readonly input: string;
}

/** A request from before the action had a capacity can hold any value, and still takes at least one seat. */
function seatsOf({ capacity: { sum } }: Schedule, input: JsonObject): number {
  const asked = Math.ceil(Number(sum === undefined ? 1 : childOf(input, sum)));
  return asked >= 1 ? Math.min(asked, 2 ** 31 - 1) : 1;
}

async function recordSlot(transaction: Queries, schedule: Schedule, request: StoredRequest): Promise<void> {
  const input: JsonObject = JSON.parse(request.input);
  const columns = {
    slot: slotKey(schedule.fields, input),
    slot_date: slotDate(schedule, input),
    seats: seatsOf(schedule, input),
  };
  await transaction.query(sql`update inbox_requests set ${assignments(columns)} where id = ${request.id}`);
}

/** The 409 for input whose slot has no room. Its details hold the nearest slots that have. */
export async function slotFull(queries: Queries, schedule: Schedule, input: JsonObject): Promise<ApiError> {
  const seats = seatsOf(schedule, input);
  const nearest = await nearestFreeSlots(queries, schedule, input, seats);
  const nameOf = (slot: JsonObject): string => schedule.fields.map(({ name }) => slot[name]).join(" ");
  const forParty = schedule.capacity.sum === undefined ? "" : ` for ${count(seats, "seat")}`;
  const where = schedule.fields.length > 0 ? ` at ${nameOf(input)}` : "";
  const instead = nearest.length > 0 ? `Nearest free: ${nearest.map(nameOf).join(", ")}.` : "No other slot has room.";
  const error = new ApiError(409, SLOT_FULL, `There is no room${forParty}${where}. ${instead}`, { nearest });
  error.headers[OUTCOME_HEADER] = "refused";
  return error;
}

/** Throws the 409 unless the input fits beside the other requests of its slot. It takes nothing. */
export async function checkRoom(queries: Queries, schedule: Schedule, input: JsonObject, ownId = ""): Promise<void> {
  const { taken } = await exactlyOne<{ taken: number }>(
    queries,
    sql`select cast(coalesce(sum(seats), 0) as bigint) as taken from inbox_requests
      where action_id = ${schedule.actionId} and slot_date = ${slotDate(schedule, input)}
      and slot = ${slotKey(schedule.fields, input)} and ${HOLDS_SEATS} and id <> ${ownId}`,
  );
  if (taken + seatsOf(schedule, input) > schedule.capacity.max) throw await slotFull(queries, schedule, input);
}

/**
 * Gives a stored request its seats, or throws the 409. The same transaction must leave it with a status that holds
 * seats. The action's row stays locked until then, so nodes take turns, and each sees the capacity as it is now.
 */
export async function takeSeats(transaction: Queries, requestId: string): Promise<void> {
  const action = await one<ActionRow>(
    transaction,
    sql`select * from actions where id = (select action_id from inbox_requests where id = ${requestId}) for update`,
  );
  const schedule = action && scheduleOf(action);
  if (!schedule) return;
  const request = await one<StoredRequest>(
    transaction,
    sql`select id, input from inbox_requests where id = ${requestId}`,
  );
  if (!request) return;
  await checkRoom(transaction, schedule, JSON.parse(request.input), request.id);
  await recordSlot(transaction, schedule, request);
}

/** Puts the requests that an action already has into its slots, when a change has made those different. */
export async function recountSeats(transaction: Queries, before: ActionRow, after: ActionRow): Promise<void> {
  const schedule = scheduleOf(after);
  const countedBy = (counted: Schedule | undefined): string =>
    JSON.stringify([counted?.fields.map(({ name, type }) => [name, type]), counted?.capacity.sum]);
  if (!schedule || countedBy(schedule) === countedBy(scheduleOf(before))) return;
  const requests = await transaction.query<StoredRequest>(
    sql`select id, input from inbox_requests where action_id = ${after.id} and ${HOLDS_SEATS}`,
  );
  for (const request of requests) await recordSlot(transaction, schedule, request);
}
