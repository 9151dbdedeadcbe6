import { readFileSync } from "node:fs";
import type { Command } from "commander";
import type { Json } from "../../core/json.ts";
import { Failure, messageOf } from "../../core/problem.ts";
import { Client, type ClientOptions, GatewayError } from "../../sdk/client.ts";
import { printResult } from "../base/terminal.ts";
import { printReply } from "./output.ts";
import type { CommandInput, Subcommand } from "./subcommand.ts";

function readUtf8(file: string): string {
  return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
}

/** Parses JSON that is given in place, or as `@file`. */
function parseJsonArgument(argument: string): unknown {
  if (!argument.startsWith("@")) return JSON.parse(argument);
  return JSON.parse(readUtf8(argument.slice(1)));
}

function commandInputOf(command: Command): CommandInput {
  const flags: CommandInput["flags"] = command.opts();
  const text = (flag: string): string | undefined => (typeof flags[flag] === "string" ? flags[flag] : undefined);
  return {
    args: command.args,
    flags,
    text,
    list: (flag) => (Array.isArray(flags[flag]) ? flags[flag].flatMap((item) => item.split(",")) : undefined),
    file: (flag) => {
      const path = text(flag);
      try {
        return path === undefined ? undefined : readUtf8(path);
      } catch (error) {
        return command.error(`error: --${flag} is not a UTF-8 file that can be read: ${messageOf(error)}`);
      }
    },
    json: (flag) => {
      const written = text(flag);
      if (!written) return written;
      try {
        return parseJsonArgument(written);
      } catch (error) {
        return command.error(
          `error: --${flag.replace(/[A-Z]/g, "-$&").toLowerCase()} is not JSON or a UTF-8 @file of it: ${messageOf(error)}`,
        );
      }
    },
  };
}

/** The gateway and the key that the environment names. */
export function connectionOf(command: Command): ClientOptions {
  const { FOYER_URL, FOYER_API_KEY: apiKey } = process.env;
  const url = FOYER_URL || "http://127.0.0.1:8787";
  if (!apiKey)
    command.error(
      "error: set FOYER_API_KEY to an API key, and FOYER_URL if the gateway is not at http://127.0.0.1:8787",
    );
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    command.error("error: FOYER_URL must be an address such as http://127.0.0.1:8787");
  return { url, apiKey };
}

export async function runSubcommand(subcommand: Subcommand, command: Command): Promise<void> {
  const connection = connectionOf(command);
  const input = commandInputOf(command);
  try {
    const reply = (await subcommand.run(new Client({ ...connection, retries: 2 }), input)) as Json | undefined;
    if (input.flags.json) printResult(JSON.stringify(reply ?? {}));
    else if (subcommand.print) await subcommand.print(reply);
    else printReply(reply, subcommand.columns);
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    const { code, message, details, status, idempotencyKey } = error;
    if (input.flags.json) printResult(JSON.stringify({ error: { code, message, details } }));
    const wasUnreachable = status === 0;
    let hint = wasUnreachable ? "Check FOYER_URL, and that `foyer serve` is running." : `HTTP ${status}, ${code}.`;
    const mayHaveRun = wasUnreachable || status >= 500;
    if (idempotencyKey && mayHaveRun) hint += ` To try again safely, add --idempotency-key ${idempotencyKey}`;
    throw new Failure({ code: "gateway_error", message, hint });
  }
}
