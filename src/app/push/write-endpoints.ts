import { readFileSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { applyEdits, findNodeAtLocation, parseTree } from "jsonc-parser";
import { Failure } from "../../core/problem.ts";
import { addressFault } from "../../format/address.ts";
import type { PushedAction } from "./push-actions.ts";

/** Replaces each action's endpoint in a config file, and changes no other byte. Returns whether anything changed. */
export function writeEndpoints(file: string, pushed: readonly PushedAction[]): boolean {
  const text = readFileSync(file, "utf8");
  // A space in place of a BOM keeps every offset.
  const tree = parseTree(text.replace(/^\ufeff/, " "));
  const edits = pushed.map(({ name, publicUrl }) => {
    const fault = addressFault(publicUrl);
    if (fault)
      throw new Failure({
        code: "unusable_endpoint",
        message: `The config was not changed, because ${publicUrl} ${fault}.`,
        hint: "Start the gateway with --public-url and its https:// address, then push again.",
      });
    const node = tree && findNodeAtLocation(tree, ["actions", name, "endpoint"]);
    if (!node)
      throw new Failure({ code: "config_changed", file, message: `${name} is no longer here.`, hint: "Push again." });
    return { offset: node.offset, length: node.length, content: JSON.stringify(publicUrl) };
  });
  const edited = applyEdits(text, edits);
  if (edited === text) return false;
  // The new text is renamed over the old, so that a full disk cannot leave half a config.
  const target = realpathSync(file);
  const temporary = `${target}.${process.pid}.tmp`;
  writeFileSync(temporary, edited, { mode: statSync(target).mode });
  renameSync(temporary, target);
  return true;
}
