import { type Command, Option } from "commander";
import { headerFault, type SiteHeaders } from "../../core/headers.ts";

// Errors here go through `command.error`, because Commander's own message for a bad value would print the secret.

/** A `--header` as it was typed. Its value may still name environment variables. */
export interface TypedHeader {
  readonly name: string;
  readonly value: string;
}

const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;
const ADVICE = `Write it in single quotes, as --header 'Authorization: Bearer \${TOKEN}'.`;

export const HEADER_FLAGS = "--header <name: value>";

/** Parses one `--header`, and adds it to the earlier ones of the same site. */
export function addHeader(earlier: readonly TypedHeader[], text: string, command: Command): TypedHeader[] {
  const [, name, value = ""] = (/^([^:]*):(.*)$/s.exec(text) ?? []).map((part) => part.trim());
  if (name === undefined) command.error(`error: a --header has no colon after its name. ${ADVICE}`);
  const fault = headerFault(name, value);
  if (fault) command.error(`error: ${fault} ${ADVICE}`);
  // A shell leaves this when it splits the value at its space, or expands an unset variable.
  if (/^authorization$/i.test(name) && /^(?:bearer|basic|token)$/i.test(value))
    command.error(`error: the header ${name} has a scheme and no credential. ${ADVICE}`);
  if (value.replace(VARIABLE, "").includes("${"))
    command.error(`error: the header ${name} has a \${ that does not begin a variable's name. ${ADVICE}`);
  if (earlier.some((header) => header.name.toLowerCase() === name.toLowerCase()))
    command.error(`error: the header ${name} is given twice for one site. Join its values in one --header.`);
  return [...earlier, { name, value }];
}

export function variablesIn(value: string): string[] {
  return [...value.matchAll(VARIABLE)].map(([, variable = ""]) => variable);
}

/** Fills in each `${NAME}` from the environment. Returns undefined if there are no headers. */
export function resolveHeaders(typed: readonly TypedHeader[] | undefined, command: Command): SiteHeaders | undefined {
  if (!typed?.length) return undefined;
  const entries = typed.map(({ name, value }) => {
    const filled = value.replace(VARIABLE, (_match, variable: string) => {
      // A value that was read from a file often ends in a line break.
      const found = Object.hasOwn(process.env, variable) && process.env[variable]?.trim();
      if (found) return found;
      return command.error(
        `error: the header ${name} needs the environment variable ${variable}, which is empty or not set. ` +
          "An MCP client passes on few variables, so its config may have to give this one.",
      );
    });
    const fault = headerFault(name, filled);
    if (fault) command.error(`error: ${fault} Check ${variablesIn(value).join(" and ")}.`);
    return [name, filled];
  });
  return Object.fromEntries(entries);
}

/** Adds `--header` to a command that takes one address. Its action passes `flags.header` to `resolveHeaders`. */
export function withHeaderOption(command: Command): Command {
  const description = `sent to the site's origin only, with \${NAME} read from the environment; may be repeated`;
  return command.addOption(
    new Option(HEADER_FLAGS, description).argParser((text, earlier: TypedHeader[] = []) =>
      addHeader(earlier, text, command),
    ),
  );
}
