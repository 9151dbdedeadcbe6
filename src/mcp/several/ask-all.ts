import { setTimeout as sleep } from "node:timers/promises";
import type { JsonObject } from "../../core/json.ts";
import { messageOf } from "../../core/problem.ts";
import { startWithinBytes } from "../../core/text.ts";
import type { CallContext, ToolResult } from "../../core/tool.ts";
import type { SiteLabel, SiteToolbox } from "../site-toolbox.ts";

/** One of several sites. */
export interface Member {
  readonly label: SiteLabel;
  readonly tools: SiteToolbox;
}

export interface SiteAnswer {
  readonly label: SiteLabel;
  /** Undefined if the site was too slow. */
  readonly result: ToolResult | undefined;
}

/** Once one site has found something, the others have this much longer. */
const GRACE_MS = 3000;
/** Longer than the first search of a crawl takes. */
const LONGEST_WAIT_MS = 12_000;

function hasFoundSomething({ isError, text }: ToolResult): boolean {
  return !isError && text !== "[]";
}

/** Runs a read tool on every site at once. A slow site's call goes on, so that its files are there the next time. */
export async function askAll(
  members: readonly Member[],
  tool: string,
  input: JsonObject,
  context: CallContext,
): Promise<SiteAnswer[]> {
  const results = new Map<Member, ToolResult>();
  await new Promise<unknown>((finish, fail) => {
    const finishIn = (ms: number): unknown => sleep(ms, undefined, { ref: false }).then(finish);
    finishIn(LONGEST_WAIT_MS);
    const calls = members.map(async (member) => {
      const result = await member.tools
        .callTool(tool, input, context)
        .catch((error): ToolResult => ({ isError: true, text: messageOf(error) }));
      results.set(member, result);
      if (hasFoundSomething(result)) finishIn(GRACE_MS);
    });
    Promise.all(calls).then(finish, fail);
  });
  return members.map((member) => ({ label: member.label, result: results.get(member) }));
}

/** The JSON that a site answered with, if it did. */
export function jsonOf<Value>({ result }: SiteAnswer): Value | undefined {
  return result && !result.isError ? JSON.parse(result.text) : undefined;
}

function noteOn({ label: { site }, result }: SiteAnswer): string | undefined {
  if (!result) return `${site} is left out, since it has not answered yet. To wait for it, give site: "${site}".`;
  if (result.isError) return `${site} is left out: ${result.text}`;
  return result.notes?.length ? `${site}: ${result.notes.join(" ")}` : undefined;
}

/** Each site's notes, or why it is left out, under its name. The sites share the budget equally. */
export function notesOn(answers: readonly SiteAnswer[], budget: number): string[] {
  const notes = answers.flatMap((answer) => noteOn(answer) ?? []);
  return notes.map((note) => {
    const start = startWithinBytes(note, Math.floor(budget / notes.length));
    return start === note ? note : `${start}…`;
  });
}

/** The error to give if no site answered. A mistake in the input is the same for all, and is said once. */
export function errorIfNoneAnswered(answers: readonly SiteAnswer[], budget: number): ToolResult | undefined {
  if (answers.some(({ result }) => result && !result.isError)) return undefined;
  const [first, ...others] = answers.map(({ result }) => result);
  if (first && others.every((other) => other?.text === first.text)) return { isError: true, text: first.text };
  return { isError: true, text: ["No site answered.", ...notesOn(answers, budget)].join("\n") };
}
