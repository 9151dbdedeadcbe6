import type * as z from "zod";
import type { Json } from "../../core/json.ts";
import { Failure } from "../../core/problem.ts";
import { piecePath } from "../../format/paths.ts";
import { dataFile, dataPart } from "../../format/shapes.ts";
import type { SiteFile, SiteFiles } from "../source.ts";
import { damagedFile, memoize, orMissing, parseFile } from "./published.ts";

/** The value of each piece that has been checked, by the shape that it was checked against. */
const valuesOf = memoize((_file: SiteFile) => new Map<z.ZodType, unknown>());
/** The checks that one request has under way. A worker may not wait for what another request began. */
const checksOf = memoize((_files: SiteFiles) => new WeakMap<SiteFile, Promise<boolean>>());

/** Whether `name` is the start of the text's SHA-256, which is how a build names a piece. */
async function matchesPieceName(text: string, name: string): Promise<boolean> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  const hex = Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.startsWith(name);
}

/** The concurrent reads of one search hash a piece only once. */
async function isIntact(files: SiteFiles, file: SiteFile, name: string): Promise<boolean> {
  if (valuesOf(file).size > 0) return true;
  const check = checksOf(files).get(file) ?? matchesPieceName(file.text, name);
  checksOf(files).set(file, check);
  return check;
}

async function required(reading: Promise<SiteFile | undefined>, path: string): Promise<SiteFile> {
  const file = await reading.catch(orMissing);
  if (file && !(file instanceof Failure)) return file;
  const hint =
    "A deploy may be under way. Try again in a minute. If it stays missing, its owner must deploy the whole build.";
  throw new Failure({ code: "missing_piece", message: `The site names the file ${path}, which is missing.`, hint });
}

async function readIntact(files: SiteFiles, name: string): Promise<SiteFile> {
  const path = piecePath(name);
  const cached = await required(files.read(path), path);
  if (await isIntact(files, cached, name)) return cached;
  // A piece is cached for good, and this one may have been read while it was being deployed.
  const fresh = await required(files.readAfresh(path), path);
  if (await isIntact(files, fresh, name)) return fresh;
  throw damagedFile(path, "it is not the file that the build wrote");
}

/** Reads a piece of the search index, or a part of a collection or data file, and checks its hash and its shape. */
export async function readPiece<T>(files: SiteFiles, name: string, shape: z.ZodType<T>): Promise<T> {
  const file = await readIntact(files, name);
  const values = valuesOf(file);
  if (!values.has(shape)) values.set(shape, parseFile(file.text, piecePath(name), shape));
  return values.get(shape) as T;
}

const joinedValues = new WeakMap<readonly string[], Json>();

/** Reads a data file that is published in parts. `path` is where it would be if it were whole. */
export async function readDataParts(files: SiteFiles, parts: readonly string[], path: string): Promise<Json> {
  const known = joinedValues.get(parts);
  if (known !== undefined) return known;
  let text = "";
  for (const part of parts) text += await readPiece(files, part, dataPart);
  const value = parseFile(text, path, dataFile);
  joinedValues.set(parts, value);
  return value;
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
