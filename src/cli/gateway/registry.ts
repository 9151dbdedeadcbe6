import type { Command } from "commander";
import { databaseOption, duration, prefixName, webAddress, wholeNumber } from "../base/values.ts";
import { keyCommands, oauthCommands, principalCommands, roleCommands } from "./access-commands.ts";
import { actionCommands, auditCommands, jobCommands, workerCommands } from "./action-commands.ts";
import { addAdminCommands } from "./admin-commands.ts";
import {
  accountCommands,
  agentCommands,
  interactionCommands,
  sessionCommands,
  turnCommands,
} from "./agent-commands.ts";
import { configurationCommands } from "./configuration-commands.ts";
import { inboxCommands, pushCommand } from "./inbox-commands.ts";
import { policyCommands } from "./policy-commands.ts";
import { JSON_OPTION, type Subcommand } from "./subcommand.ts";

const GROUPS: Record<string, readonly [description: string, subcommands: readonly Subcommand[]]> = {
  actions: ["register, change and run actions", [...actionCommands, pushCommand]],
  inbox: ["read and delete the requests that visitors sent", inboxCommands],
  jobs: ["follow, cancel and resolve jobs", jobCommands],
  audit: ["read the audit list", auditCommands],
  workers: ["see and drain workers", workerCommands],
  agents: ["manage agents and their grants", agentCommands],
  sessions: ["read and start sessions", sessionCommands],
  turns: ["drive a session by hand", turnCommands],
  accounts: ["connect email accounts, MCP servers and REST APIs", accountCommands],
  policies: ["put any actions under approval", policyCommands],
  interactions: ["approve, deny and ask", interactionCommands],
  keys: ["manage API keys", keyCommands],
  principals: ["manage services and people", principalCommands],
  oauth: ["limit which assistants may sign in", oauthCommands],
  roles: ["manage roles", roleCommands],
};

function addSubcommands(group: Command, subcommands: readonly Subcommand[]): void {
  for (const subcommand of subcommands) {
    const command = group.command(subcommand.usage).description(subcommand.description);
    for (const [flags, about] of Object.entries(subcommand.options ?? {})) command.option(flags, about);
    command.option(...JSON_OPTION).action(async () => (await import("./run.ts")).runSubcommand(subcommand, command));
  }
}

export function addGatewayCommands(program: Command): void {
  program
    .command("serve")
    .description("run the gateway")
    .option("--port <port>", "the port to listen on", wholeNumber(0, 65_535), 8787)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option(...databaseOption())
    .option("--public-url <url>", "the address that others reach it at", webAddress)
    .option("--allow-private <hosts...>", "private hosts or CIDR ranges that endpoints may have")
    .option(
      "--rate-limit <n>",
      "requests a minute for each key, or 0 for no limit (default: 6000)",
      wholeNumber(0, 1e9),
    )
    .option("--trust-proxy <addresses...>", "addresses or CIDR ranges of proxies whose X-Forwarded-For is believed")
    .option(
      "--public-rate-limit <n>",
      "requests a minute from each client with no key. 0 also lifts its limit of 50 a day (default: 20)",
      wholeNumber(0, 1e9),
    )
    .option("--public-daily-limit <n>", "requests a day for each public action (default: 1000)", wholeNumber(1, 1e9))
    .option("--email-daily-limit <n>", "inbox emails a day for each organization (default: 100)", wholeNumber(1, 1e9))
    .option("--start-deadline <time>", "how long accepted work may wait to start (default: 10m)", duration("30d"))
    .option("--delivery-timeout <time>", "how long an endpoint has to answer (default: 2m)", duration("1h"))
    .option("--worker-lease <time>", "how long a worker may stay silent about a job (default: 60s)", duration("1h"))
    .option(
      "--node-lease <time>",
      "how long a node may stay silent before its calls are unknown (default: 10s)",
      duration("1h"),
    )
    .option("--turn-timeout <time>", "how long a turn may lie idle (default: 30m)", duration("30d"))
    .option("--job-retention <time>", "how long finished jobs are kept (default: 7d)", duration("36500d"))
    .option("--audit-retention <time>", "how long audit records are kept (default: 90d)", duration("36500d"))
    .option("--inbox-retention <time>", "how long inbox requests are kept (default: for ever)", duration("36500d"))
    .action(async (flags) => (await import("./serve.ts")).runServe(flags));

  const gateway = program
    .command("gateway")
    .description("manage a running gateway, found by FOYER_URL and FOYER_API_KEY");
  for (const [noun, [description, subcommands]] of Object.entries(GROUPS)) {
    addSubcommands(gateway.command(noun).description(description), subcommands);
  }
  addSubcommands(gateway, configurationCommands);

  gateway
    .command("bridge <command...>")
    .description("register a stdio MCP server's tools as actions, and serve them. Put -- before the command")
    .requiredOption("--prefix <name>", "its tools are called <name>.<tool>", prefixName)
    .option("--concurrency <n>", "calls at once", wholeNumber(1, 1000), 1)
    .option("--timeout <time>", "how long a tool has to answer (default: 2m)", duration("6h"))
    .action(async (words, flags, command) => (await import("./bridge.ts")).runBridge(words, flags, command));

  addAdminCommands(gateway.command("admin").description("work on the database directly, with no API key"));
}
