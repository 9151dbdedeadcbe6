import { expect } from "vitest";
import { foyer } from "./command.ts";

/** Runs `foyer gateway admin`, with the words in `command`. */
export function admin(database, command, env = {}) {
  return foyer(["gateway", "admin", ...command.split(" "), "--database", database], { env });
}

/** The same for a command that must succeed. It gives the JSON that it prints. */
export async function adminJson(database, command, env = {}) {
  const { code, stdout, stderr } = await admin(database, `${command} --json`, env);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return JSON.parse(stdout);
}

export function refusalWith(words) {
  return { code: 1, stdout: "", stderr: expect.stringContaining(words) };
}
