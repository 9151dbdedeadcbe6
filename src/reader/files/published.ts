import type * as z from "zod";
import { nestsDeeperThan } from "../../core/json.ts";
import { Failure, messageOf } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import { MAX_NESTING } from "../../format/limits.ts";
import type { SiteFile, SiteFiles } from "../source.ts";

/** Caches a function's result for each object, for as long as the object lives. */
export function memoize<Key extends object, Value>(derive: (key: Key) => Value): (key: Key) => Value {
  const results = new WeakMap<Key, Value>();
  return (key) => {
    if (!results.has(key)) results.set(key, derive(key));
    return results.get(key) as Value;
  };
}

const parsed = new WeakMap<SiteFile, unknown>();

export function damagedFile(path: string, reason: string): Failure {
  return new Failure({
    code: "damaged_file",
    message: `The site's ${path} is damaged: ${reason}.`,
    hint: "Its owner must build and deploy it again.",
  });
}

export function parseFile<T>(text: string, path: string, shape: z.ZodType<T>): T {
  const damaged = (reason: string): Failure => damagedFile(path, reason);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw damaged(`it is not JSON (${mention(messageOf(error))})`);
  }
  if (nestsDeeperThan(json, MAX_NESTING + 10)) throw damaged("it nests too deep");
  const result = shape.safeParse(json);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw damaged(`at ${mention(issue?.path.join(".") || "the top")}, ${issue?.message}`);
}

/** A published JSON file, checked against its shape once for each version of it. */
export async function readJson<T>(files: SiteFiles, path: string, shape: z.ZodType<T>): Promise<T | undefined> {
  const file = await files.read(path);
  if (file && !parsed.has(file)) parsed.set(file, parseFile(file.text, path, shape));
  return file && (parsed.get(file) as T);
}

/**
 * For use in `catch`. Some hosts answer for a missing file with a page or a redirect, so this returns those failures
 * and throws any other.
 */
export function orMissing(error: unknown): Failure {
  if (error instanceof Failure && ["fallback_page", "redirect_elsewhere"].includes(error.problems[0]?.code ?? ""))
    return error;
  throw error;
}

/** Like `readJson`, for an optional file: a fallback page or a redirect to elsewhere counts as no file. */
export async function readOptionalJson<T>(files: SiteFiles, path: string, shape: z.ZodType<T>): Promise<T | undefined> {
  const value = await readJson(files, path, shape).catch(orMissing);
  return value instanceof Failure ? undefined : value;
}
