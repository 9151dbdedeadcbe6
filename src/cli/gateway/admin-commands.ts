import type { Command } from "commander";
import { databaseOption } from "../base/values.ts";
import { JSON_OPTION } from "./subcommand.ts";

function addTask(group: Command, usage: string, description: string): Command {
  return group
    .command(usage)
    .description(description)
    .option(...databaseOption())
    .option(...JSON_OPTION);
}

function addQueueCommands(queue: Command): void {
  addTask(queue, "hold", "keep all queued jobs, notices and emails from starting. No node may be running").action(
    async (flags) => (await import("./admin.ts")).runQueueHold(flags),
  );
  addTask(queue, "list", "show what is on hold").action(async (flags) =>
    (await import("./admin.ts")).runQueueList(flags),
  );
  for (const [decision, description] of [
    ["release", "let items on hold run"],
    ["cancel", "end items on hold without running them"],
  ] as const) {
    addTask(queue, `${decision} [ids...]`, description)
      .option("--all", "everything that is on hold")
      .action(async (ids: string[], flags, command: Command) => {
        if (ids.length > 0 === Boolean(flags.all)) command.error("error: give either ids or --all");
        await (await import("./admin.ts")).runQueueDecision(decision, flags.all ? "all" : ids, flags);
      });
  }
}

export function addAdminCommands(admin: Command): void {
  for (const [task, argument, description] of [
    ["create-org", "<name>", "create another organization, and print its owner's key"],
    ["owner-key", "[organization]", "print a new key for an organization's owner"],
  ] as const) {
    addTask(admin, `${task} ${argument}`, description).action(async (name, flags) =>
      (await import("./admin.ts")).runOwnerKey(task, name, flags),
    );
  }
  addTask(admin, "backup <file>", "copy a SQLite database to a new file, even while it is being served").action(
    async (file, flags) => (await import("./admin.ts")).runBackup(file, flags),
  );
  addTask(
    admin,
    "rekey",
    "change the secret key to FOYER_NEW_SECRET_KEY, or make a new key file. No node may be running",
  ).action(async (flags) => (await import("./admin.ts")).runRekey(flags));
  addQueueCommands(admin.command("queue").description("keep a restored database's queue from running again"));
}
