import { basename, dirname } from "node:path";
import { Failure } from "../../core/problem.ts";
import { suggest } from "../../core/suggest.ts";
import { mention } from "../../core/text.ts";
import type { Action } from "../../format/action.ts";
import { ProjectFiles } from "../input/files.ts";
import { Findings } from "../site/findings.ts";
import { loadSiteConfig } from "./site-config.ts";

/** The actions of a config file that have these names, or all of them if no name is given. */
export function declaredActions(file: string, names: readonly string[]): readonly Action[] {
  const findings = new Findings();
  const { actions } = loadSiteConfig(new ProjectFiles(dirname(file)), findings, basename(file));
  const errors = [...findings.errors, ...findings.leftOut.flatMap(({ problems }) => problems)];
  if (errors.length > 0) throw new Failure(errors);
  if (actions.length === 0)
    throw new Failure({
      code: "no_actions",
      message: `No actions are declared in ${file}.`,
      hint: "Run this in the site's folder, or name the site with --root or --config.",
    });
  const known = actions.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new Failure({
      code: "unknown_action",
      message: `The site has no action ${mention(unknown)}.`,
      hint: suggest(unknown, known),
    });
  return names.length > 0 ? actions.filter(({ name }) => names.includes(name)) : actions;
}
