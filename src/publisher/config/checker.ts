import * as z from "zod";
import { childOf, isObject, type Json } from "../../core/json.ts";
import type { Problem, SourceLocation } from "../../core/problem.ts";
import { describeIssue } from "../../core/schema-issue.ts";
import { suggest } from "../../core/suggest.ts";
import { mention } from "../../core/text.ts";
import { lineOfKey } from "../input/json.ts";
import type { Findings } from "../site/findings.ts";
import { isUnused } from "./schema.ts";

type KeyPath = readonly string[];

/** Turns faults in one config file into problems that name the key and its line. */
export class ConfigChecker {
  readonly #file: string;
  readonly #text: string;
  readonly #findings: Findings;

  constructor(file: string, text: string, findings: Findings) {
    this.#file = file;
    this.#text = text;
    this.#findings = findings;
  }

  location(path: KeyPath): SourceLocation {
    return { file: this.#file, line: lineOfKey(this.#text, path), key: path.join(".") };
  }

  /** `message` completes a sentence that begins with the key. */
  refuse(path: KeyPath, message: string, hint: string): void {
    this.#findings.errors.push(this.#problem("invalid_config", path, message, hint));
  }

  warn(code: Problem["code"], path: KeyPath, message: string, hint: string): void {
    this.#findings.warn(this.#problem(code, path, message, hint));
  }

  /** Returns an object's members. If `shape` is given, unknown keys are reported and dropped. */
  members(path: KeyPath, value: Json | undefined, shape?: z.ZodRawShape): [string, Json][] {
    if (value !== undefined && !isObject(value)) {
      this.refuse(path, `must be an object, got ${mention(value)}.`, "Write it between { and }.");
    }
    const members = Object.entries(isObject(value) ? value : {}) as [string, Json][];
    if (!shape) return members;
    for (const [key] of members) {
      if (!Object.hasOwn(shape, key)) {
        this.refuse([...path, key], "is not a known key.", suggest(key, Object.keys(shape)));
      } else if (isUnused(shape[key])) {
        this.warn(
          "unsupported",
          [...path, key],
          "is an option of Mira that Foyer does not act on.",
          "It can be removed.",
        );
      }
    }
    return members.filter(([key]) => Object.hasOwn(shape, key));
  }

  /** Checks one section. What is wrong is reported and dropped, so that the rest can still be checked and used. */
  section<Shape extends z.ZodRawShape>(
    path: KeyPath,
    value: Json | undefined,
    schema: z.ZodObject<Shape, z.core.$strict>,
  ): Partial<z.output<z.ZodObject<Shape>>> {
    const given = Object.fromEntries(this.members(path, value, schema.shape));
    const checked = Object.entries(schema.shape).flatMap(([key, keySchema]) => {
      const member = childOf(given, key) ?? undefined;
      const { data, error } = z.safeParse(keySchema, member);
      for (const issue of error?.issues ?? []) {
        const keyPath = [...path, key, ...issue.path.map(String)];
        if (member === undefined) {
          this.refuse(keyPath, "is missing.", `Add it. ${z.globalRegistry.get(keySchema)?.description ?? ""}`.trim());
          continue;
        }
        this.refuse(keyPath, `${describeIssue(issue)}, got ${mention(member)}.`, "Correct its value.");
      }
      return error ? [] : [[key, data]];
    });
    return Object.fromEntries(checked);
  }

  #problem(code: Problem["code"], path: KeyPath, message: string, hint: string): Problem {
    return { code, ...this.location(path), message: `${path.join(".") || "The config"} ${message}`, hint };
  }
}
