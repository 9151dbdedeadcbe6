import type * as z from "zod";
import { Failure } from "../../core/problem.ts";
import { piecePath } from "../../format/paths.ts";
import type { SiteFile, SiteFiles } from "../source.ts";
import { damagedFile, orMissing, parseFile } from "./published.ts";

/** Holds promises, so that the concurrent reads of one search hash and parse a piece only once. */
const parsedPieces = new WeakMap<SiteFile, Map<z.ZodType, Promise<unknown>>>();

/** Whether `name` is the start of the text's SHA-256, which is how a build names a piece. */
async function matchesPieceName(text: string, name: string): Promise<boolean> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  const hex = Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.startsWith(name);
}

async function parsePiece<T>({ text }: SiteFile, name: string, shape: z.ZodType<T>): Promise<T> {
  const path = piecePath(name);
  if (!(await matchesPieceName(text, name))) throw damagedFile(path, "it is not the file that the build wrote");
  return parseFile(text, path, shape);
}

/** Reads a piece of the search index or a part of a collection, and checks its hash and its shape. */
export async function readPiece<T>(files: SiteFiles, name: string, shape: z.ZodType<T>): Promise<T> {
  const path = piecePath(name);
  const file = await files.read(path).catch(orMissing);
  if (!file || file instanceof Failure) {
    const hint =
      "A deploy may be under way. Try again in a minute. If it stays missing, its owner must deploy the whole build.";
    throw new Failure({ code: "missing_piece", message: `The site names the file ${path}, which is missing.`, hint });
  }
  const byShape = parsedPieces.get(file) ?? new Map<z.ZodType, Promise<unknown>>();
  parsedPieces.set(file, byShape);
  if (!byShape.has(shape)) byShape.set(shape, parsePiece(file, name, shape));
  return byShape.get(shape) as Promise<T>;
}

/**
 * Runs an answer that reads a list of pieces at `listPath`, and then those pieces. If one is gone, a deploy may have
 * replaced them all, so the answer starts again from the new list. It never mixes the two.
 */
export async function retryIfRedeployed<T>(files: SiteFiles, listPath: string, answer: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await answer();
    } catch (error) {
      if (attempt === 3 || !(error instanceof Failure) || error.problems[0]?.code !== "missing_piece") throw error;
      await files.readAfresh(listPath);
    }
  }
}
