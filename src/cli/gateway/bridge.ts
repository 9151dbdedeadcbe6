import type { Command } from "commander";
import { Bridge } from "../../app/bridge/bridge.ts";
import { Failure } from "../../core/problem.ts";
import { GatewayError } from "../../sdk/client.ts";
import { printMessage } from "../base/terminal.ts";
import { connectionOf } from "./run.ts";

const DEFAULT_TIMEOUT_MS = 120_000;

interface BridgeFlags {
  readonly prefix: string;
  readonly concurrency: number;
  readonly timeout?: number;
}

export async function runBridge(
  [program = "", ...args]: string[],
  flags: BridgeFlags,
  command: Command,
): Promise<void> {
  const { prefix, concurrency, timeout: timeoutMs = DEFAULT_TIMEOUT_MS } = flags;
  const bridge = new Bridge({
    ...connectionOf(command),
    retries: 2,
    prefix,
    command: program,
    args,
    concurrency,
    timeoutMs,
    report: printMessage,
  });
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => bridge.stop());
  try {
    await bridge.run();
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    const hint = "Check FOYER_URL and FOYER_API_KEY, and that `foyer serve` is running.";
    throw new Failure({ code: "gateway_error", message: error.message, hint });
  }
}
