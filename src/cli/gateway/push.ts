import { resolve } from "node:path";
import { pushActions } from "../../app/push/push-actions.ts";
import { writeEndpoints } from "../../app/push/write-endpoints.ts";
import { isLocalAddress } from "../../core/addresses.ts";
import { Failure, type Problem } from "../../core/problem.ts";
import type { Action } from "../../format/action.ts";
import { isPlainPost } from "../../format/action-delivery.ts";
import { CONFIG_FILE } from "../../format/paths.ts";
import { declaredActions } from "../../publisher/pipeline/declared-actions.ts";
import type { Client, UpdateAction } from "../../sdk/client.ts";
import { printMessage, printWarnings } from "../base/terminal.ts";
import type { CommandInput } from "./subcommand.ts";

/** An action that is shaped for a backend of its own would stop working if its endpoint became an inbox. */
function actionsForInbox(file: string, names: readonly string[]): readonly Action[] {
  const declared = declaredActions(file, names);
  const plain = declared.filter(isPlainPost);
  const problems = declared
    .filter((action) => !isPlainPost(action))
    .map(
      ({ name, endpoint }): Problem => ({
        code: "own_backend",
        key: `actions.${name}`,
        message: `${name} is made for its own backend at ${endpoint}, so it is not pushed.`,
        hint: "To move it to the inbox, remove its encoding, constants, success, posted_as and posted_values.",
      }),
    );
  if (problems.length > 0 && (names.length > 0 || plain.length === 0)) throw new Failure(problems);
  printWarnings(problems);
  return plain;
}

export async function runPush(
  client: Client,
  { args, text, flags }: CommandInput,
  notify: UpdateAction["notify"],
): Promise<object> {
  const file = resolve(text("config") ?? resolve(text("root") ?? ".", CONFIG_FILE));
  const actions = actionsForInbox(file, args);
  const pushed = await pushActions(client, actions, { notify, force: flags.force === true });
  if (flags.write) {
    const isChanged = writeEndpoints(file, pushed);
    for (const [index, { name, publicUrl }] of pushed.entries())
      if (publicUrl !== actions[index]?.endpoint)
        printMessage(`${name} sent to ${actions[index]?.endpoint}, and now sends to ${publicUrl}.`);
    if (isChanged) printMessage(`Wrote the endpoints into ${file}. Build and deploy the site again.`);
  } else if (pushed.some(({ publicUrl }, index) => publicUrl !== actions[index]?.endpoint))
    printMessage("The config has other endpoints. Add --write to put these into it.");
  if (pushed.some(({ publicUrl }) => isLocalAddress(publicUrl)))
    printMessage("These addresses are local. For a deployed site, start the gateway with --public-url https://...");
  return { items: pushed.map(({ name, change, publicUrl }) => ({ name, change, public_url: publicUrl })) };
}
