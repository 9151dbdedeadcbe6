import type * as z from "zod";
import { Failure } from "../core/problem.ts";
import { piecePath } from "../format/paths.ts";
import { pieceName } from "../format/piece-name.ts";
import { damagedFile, orMissing, parseFile } from "./published.ts";
import type { SiteFile, SiteFiles } from "./source.ts";

const checked = new WeakMap<SiteFile, Map<z.ZodType, unknown>>();

export async function readPiece<T>(files: SiteFiles, name: string, shape: z.ZodType<T>): Promise<T> {
  const path = piecePath(name);
  const file = await files.read(path).catch(orMissing);
  if (!file || file instanceof Failure) {
    const hint =
      "A deploy may be under way. Try again in a minute. If it stays missing, its owner must deploy the whole build.";
    throw new Failure({ code: "missing_piece", message: `The site names the file ${path}, which is missing.`, hint });
  }
  const values = checked.get(file) ?? new Map<z.ZodType, unknown>();
  if (!values.has(shape)) {
    if (pieceName(file.text) !== name) throw damagedFile(path, "it is not the file that the build wrote");
    checked.set(file, values.set(shape, parseFile(file.text, path, shape)));
  }
  return values.get(shape) as T;
}

/**
 * Runs an answer that reads a list of pieces at `listPath`, and then those pieces. If one is gone, a deploy may have
 * replaced them all, so the answer starts again from the new list. It never mixes the two.
 */
export async function acrossDeploys<T>(files: SiteFiles, listPath: string, answer: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await answer();
    } catch (error) {
      if (attempt === 3 || !(error instanceof Failure) || error.problems[0]?.code !== "missing_piece") throw error;
      await files.readAfresh(listPath);
    }
  }
}
