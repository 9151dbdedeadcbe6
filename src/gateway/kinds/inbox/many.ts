import type { ChangedMany, UpdateRequest } from "../../../sdk/wire/inbox.ts";
import type { Caller } from "../../access/callers.ts";
import { ApiError, badField } from "../../base/errors.ts";
import type { Database } from "../../store/database.ts";
import { deleteRequest, markRequest, newestReferences, type RequestFilter } from "./requests.ts";
import { containing } from "./search.ts";

const MAX_AT_ONCE = 1000;
const CLOSED = ["declined", "cancelled", "spam"] as const;

export interface Selection {
  readonly ids?: readonly string[];
  readonly filter?: RequestFilter;
}

async function select(
  database: Database,
  caller: Caller,
  { ids, filter }: Selection,
): Promise<{ ids: readonly string[]; hasMore: boolean }> {
  if (ids && !filter) return { ids: [...new Set(ids)], hasMore: false };
  if (ids || !filter) throw badField("ids", "or filter must be given, and not both.");
  // A script's unset variable must not select the whole inbox.
  if (!(filter.action_name || filter.status || filter.newestId || containing(filter.search ?? "")))
    throw badField("filter", "needs an action_name, a status or a search.");
  const references = await newestReferences(database, caller, filter, MAX_AT_ONCE + 1);
  // The oldest come first, so that they get the seats if not all can.
  return { ids: references.slice(0, MAX_AT_ONCE).reverse(), hasMore: references.length > MAX_AT_ONCE };
}

/** Each request is changed as it would be alone, so that one refusal does not stop the rest. */
async function changeEach(
  database: Database,
  caller: Caller,
  selection: Selection,
  change: (id: string) => Promise<unknown>,
): Promise<ChangedMany> {
  const { ids, hasMore } = await select(database, caller, selection);
  const refused: ChangedMany["refused"] = [];
  const errors: ApiError[] = [];
  for (const id of ids) {
    try {
      await change(id);
    } catch (error) {
      if (!(error instanceof ApiError) || error.status >= 500) throw error;
      errors.push(error);
      refused.push({ id, code: error.code, message: error.message });
    }
  }
  // If nothing was changed, the call has failed, and its status should say so.
  if (errors[0] && errors.length === ids.length) throw errors[0];
  return { changed: ids.length - refused.length, refused, has_more: hasMore };
}

/**
 * A filter passes over the requests that have the status already, so that a repeated call goes on to the rest. Unless it
 * names their status, it also passes over closed ones: to confirm a day must not bring back a guest who cancelled.
 */
export function markMany(
  database: Database,
  caller: Caller,
  { ids, filter }: Selection,
  update: UpdateRequest,
): Promise<ChangedMany> {
  const closed = filter?.status || update.status === "spam" ? [] : CLOSED;
  const remaining = filter && { ...filter, exceptStatus: [...closed, update.status] };
  return changeEach(database, caller, { ids, filter: remaining }, (id) => markRequest(database, caller, id, update));
}

export function deleteMany(database: Database, caller: Caller, selection: Selection): Promise<ChangedMany> {
  return changeEach(database, caller, selection, (id) => deleteRequest(database, caller, id));
}
