import { resolve } from "node:path";
import { CONFIG_FILE } from "../../format/paths.ts";
import { actionForm } from "../../publisher/markup/action-form.ts";
import { declaredActions } from "../../publisher/pipeline/declared-actions.ts";
import { printMessage, printResult } from "../base/terminal.ts";

export function runForm(name: string, flags: { root: string; config?: string; submit: string }): void {
  for (const action of declaredActions(resolve(flags.config ?? resolve(flags.root, CONFIG_FILE)), [name])) {
    printResult(actionForm(action, { submit: flags.submit }, "\n"));
    if (action.encoding !== "form") {
      printMessage(
        `Agents send ${name} as JSON, and a browser posts this form urlencoded. Its endpoint must take both, as a gateway's inbox does.`,
      );
    }
  }
}
