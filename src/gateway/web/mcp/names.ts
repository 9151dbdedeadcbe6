import { sha256 } from "../../base/ids.ts";

const MAX_NAME_LENGTH = 56;

/**
 * Each action by its tool name, which has only the characters that every client takes.
 * Actions whose names would clash all get a hash, so that a name never passes from one action to another.
 */
export function byToolName<Action extends { readonly name: string }>(actions: readonly Action[]): Map<string, Action> {
  const plain = (name: string): string => name.replaceAll(".", "_").replace(/^\d/, "_$&");
  const uses = new Map<string, number>();
  for (const { name } of actions) uses.set(plain(name), (uses.get(plain(name)) ?? 0) + 1);
  return new Map(
    actions.map((action) => {
      const name = plain(action.name);
      const fits = uses.get(name) === 1 && name.length <= MAX_NAME_LENGTH;
      return [fits ? name : `${name.slice(0, MAX_NAME_LENGTH - 9)}_${sha256(action.name).slice(0, 8)}`, action];
    }),
  );
}

/** How the name of a tool's action begins, with `_` for a dot too. There is none for text that is no tool's name. */
export function stemOf(toolName: string): string | undefined {
  if (toolName.length > MAX_NAME_LENGTH || !/^[\w-]+$/.test(toolName)) return undefined;
  return toolName.replace(/_[\da-f]{8}$/, "").replace(/^_(?=\d)/, "");
}
