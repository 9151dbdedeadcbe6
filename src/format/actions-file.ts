import type { Json, JsonObject } from "../core/json.ts";
import { type Action, publishedAction } from "./action.ts";
import { isPlainPost } from "./action-delivery.ts";

export interface ActionsFile {
  readonly actions: readonly Json[];
  readonly extended_actions?: readonly Json[];
}

/** Older readers send every item of `actions` as a plain JSON POST, so any other kind goes under a key of its own. */
export function publishedActions(actions: readonly Action[]): JsonObject {
  const extended = actions.filter((action) => !isPlainPost(action));
  return {
    schema: 1,
    actions: actions.filter(isPlainPost).map(publishedAction),
    extended_actions: extended.length > 0 ? extended.map(publishedAction) : undefined,
  };
}

/** Every item of a parsed actions.json. */
export function actionsIn(file: ActionsFile | undefined): readonly Json[] {
  return [...(file?.actions ?? []), ...(file?.extended_actions ?? [])];
}
