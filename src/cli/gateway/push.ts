import { basename, dirname, resolve } from "node:path";
import { pushActions } from "../../app/push/push-actions.ts";
import { writeEndpoints } from "../../app/push/write-endpoints.ts";
import { isLocalAddress } from "../../core/addresses.ts";
import { Failure } from "../../core/problem.ts";
import { suggest } from "../../core/suggest.ts";
import { mention } from "../../core/text.ts";
import type { Action } from "../../format/action.ts";
import { CONFIG_FILE } from "../../format/paths.ts";
import { loadConfig } from "../../publisher/config/load.ts";
import { ProjectFiles } from "../../publisher/input/files.ts";
import { Findings } from "../../publisher/site/findings.ts";
import type { Client, UpdateAction } from "../../sdk/client.ts";
import { printMessage } from "../base/terminal.ts";
import type { CommandInput } from "./subcommand.ts";

function declaredActions(file: string, names: readonly string[]): readonly Action[] {
  const findings = new Findings();
  const { actions } = loadConfig(new ProjectFiles(dirname(file)), findings, basename(file));
  if (findings.errors.length > 0) throw new Failure(findings.errors);
  if (actions.length === 0)
    throw new Failure({
      code: "no_actions",
      message: `No actions are declared in ${file}.`,
      hint: "Run this in the site's folder, or name the site with --root or --config.",
    });
  const known = actions.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new Failure({
      code: "unknown_action",
      message: `The site has no action ${mention(unknown)}.`,
      hint: suggest(unknown, known),
    });
  return names.length > 0 ? actions.filter(({ name }) => names.includes(name)) : actions;
}

export async function runPush(
  client: Client,
  { args, text, flags }: CommandInput,
  notify: UpdateAction["notify"],
): Promise<object> {
  const file = resolve(text("config") ?? resolve(text("root") ?? ".", CONFIG_FILE));
  const actions = declaredActions(file, args);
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
