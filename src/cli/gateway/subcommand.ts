import type { Client } from "../../sdk/client.ts";

/** A subcommand's arguments and options, as text. Options that repeat are lists. */
export interface CommandInput {
  readonly args: readonly string[];
  readonly flags: Readonly<Record<string, string | string[] | boolean | undefined>>;
  text(flag: string): string | undefined;
  list(flag: string): string[] | undefined;
  /** The text of the file that the option names. */
  file(flag: string): string | undefined;
  /** JSON given in place, or as @file. */
  json(flag: string): ReturnType<typeof JSON.parse>;
}

/** One command of `foyer gateway <group>`. Whatever `run` returns is printed, as a table or as JSON. */
export interface Subcommand {
  /** Its name and arguments, such as `show <name>`. */
  readonly usage: string;
  readonly description: string;
  readonly options?: Readonly<Record<string, string>>;
  /** For a list: the fields that its table shows. */
  readonly columns?: readonly string[];
  run(client: Client, input: CommandInput): Promise<unknown>;
  /** Prints the reply for people, in place of a table. */
  print?(reply: unknown): Promise<void>;
}

export const JSON_OPTION = ["--json", "print the reply as one line of JSON"] as const;

export const PAGE_OPTIONS = {
  "--limit <n>": "how many, up to 100",
  "--cursor <cursor>": "where the previous page ended",
};

export function pagingOf({ text }: CommandInput): { limit?: number; cursor?: string } {
  return { limit: Number(text("limit") ?? 50), cursor: text("cursor") };
}
