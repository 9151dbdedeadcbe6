import { Failure, type SourceLocation } from "../../core/problem.ts";
import type { SourceDocument } from "../input/front-matter.ts";
import type { Template } from "./parse.ts";

/** The templates at the top of layouts/ or components/. */
export interface Templates {
  readonly folder: string;
  /** A template that does not parse has its name here, with no value. */
  readonly byName: ReadonlyMap<string, Template | undefined>;
  /** The files that they were parsed from, by which a rebuild tells whether they changed. */
  readonly documents: readonly SourceDocument[];
}

export function templateNames({ byName }: Templates): string[] {
  return [...byName.keys()];
}

/** Returns nothing if there is no such template. A broken one fails the page that uses it, at `location`. */
export function findTemplate(
  { folder, byName }: Templates,
  name: string,
  location: SourceLocation,
): Template | undefined {
  const template = byName.get(name);
  if (template || !byName.has(name)) return template;
  const message = `It uses ${folder}/${name}.mira, which is broken.`;
  throw new Failure({ code: "broken_dependency", ...location, message, hint: "Fix that file." });
}
