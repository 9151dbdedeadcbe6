// Hosts read their files from places where a project may have its own, and those are never replaced.

import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, relative, sep } from "node:path";
import { writeFailure } from "../../output/write.ts";
import type { Deploy } from "./host.ts";

/** A file says itself that it is ours, since it may be committed and built again on another machine. */
function signed(text: string, comment: string): string {
  const hash = createHash("sha256").update(text).digest("hex").slice(0, 12);
  return `${comment} Written by Foyer (${hash}). Once it is edited, Foyer leaves it alone.\n${text}`;
}

function isOurs(path: string, comment: string): boolean {
  // Git may have changed its line ends.
  const text = lstatSync(path).isFile() ? readFileSync(path, "utf8").replaceAll("\r\n", "\n") : "";
  return text === signed(text.slice(text.indexOf("\n") + 1), comment);
}

export function fromRoot({ root }: Deploy, path: string): string {
  return relative(root, path).replaceAll(sep, "/") || ".";
}

export function writeNewFile(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  } catch (error) {
    throw writeFailure(error, dirname(path));
  }
}

export function warnOfKeptFile(deploy: Deploy, path: string, hint: string): void {
  const message = "This file is not one that Foyer wrote, so it is kept.";
  deploy.findings.warn({ code: "file_kept", file: fromRoot(deploy, path), message, hint });
}

/** Writes a file of rules, one to a line. If the project has its own, the warning lists the rules that it lacks. */
export function writeRules(deploy: Deploy, path: string, rules: readonly string[]): void {
  const exists = existsSync(path);
  if (exists && !isOurs(path, "#")) {
    const own = readFileSync(path, "utf8").replaceAll("\r\n", "\n");
    const lacking = rules.filter((rule) => !own.includes(rule));
    if (lacking.length > 0) warnOfKeptFile(deploy, path, `Add this to it:\n${lacking.join("\n")}`);
  } else if (exists || rules.length > 0) {
    writeNewFile(path, signed(`${rules.join("\n")}\n`, "#"));
  }
}

export function writeFunction(deploy: Deploy, path: string, source: string): void {
  if (!existsSync(path) || isOurs(path, "//")) writeNewFile(path, signed(source, "//"));
  else warnOfKeptFile(deploy, path, 'Delete it to have ours, or call `createHandler` of "foyerkit/handler" from it.');
}
