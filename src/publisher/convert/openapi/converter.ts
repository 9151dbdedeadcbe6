import { posix } from "node:path";
import { type Json, nestsDeeperThan } from "../../../core/json.ts";
import { isOpenApi, readApi } from "../../../core/openapi/api.ts";
import { References } from "../../../core/openapi/references.ts";
import { Failure, messageOf } from "../../../core/problem.ts";
import { mention, oneLine } from "../../../core/text.ts";
import { parseYaml } from "../../../core/yaml.ts";
import { MAX_NESTING } from "../../../format/limits.ts";
import { checkFitsInMemory } from "../../input/memory.ts";
import { JSON_COSTS, memoryToParse, YAML_COSTS } from "../../input/parsing-costs.ts";
import { asBuffer, decodeText } from "../../input/text.ts";
import { escapeInline } from "../../markdown/syntax.ts";
import { type LinkedContext, type LinkedConversion, type LinkedConverter, sitePathOf } from "../common/linked.ts";
import { apiBlocks } from "./to-markdown.ts";

interface ParsedOpenApi {
  readonly file: string;
  /** Absent if the file is some other JSON or YAML. */
  readonly document?: Json;
  /** About how many bytes of heap it takes. */
  readonly memory: number;
}

const FILE_NAME = /\.(?:json|ya?ml)$/i;
const VERSION_KEY = /\b(?:openapi|swagger)["']?\s*:\s*["']?[23]/;
/** Search reads no more of a page than this. */
const MAX_COPY_LENGTH = 4_000_000;
const MAX_FILES = 2000;
const MAX_REFERENCES_NAMED = 3;

/** Converts an OpenAPI document. `file` must be its path from the site's root, where its references begin. */
export const openApiConverter = {
  fileName: FILE_NAME,
  maxBytes: 32 * 1024 * 1024,
  parse,
  convert,
} satisfies LinkedConverter<ParsedOpenApi>;

function parse(bytes: Uint8Array, file: string): ParsedOpenApi {
  if (!VERSION_KEY.test(asBuffer(bytes).toString())) return { file, memory: 0 };
  const memory = memoryFor(bytes, file);
  checkFitsInMemory(file, memory);
  return { file, memory, document: parseJsonOrYaml(bytes, file) };
}

function isYaml(bytes: Uint8Array, file: string): boolean {
  return /\.ya?ml$/i.test(file) || !/^\s*\{/.test(asBuffer(bytes).toString());
}

function memoryFor(bytes: Uint8Array, file: string): number {
  return memoryToParse(bytes, isYaml(bytes, file) ? YAML_COSTS : JSON_COSTS);
}

/** Unlike a data file, a document may repeat a key or hold the largest 64-bit integer, as generated ones often do. */
function parseJsonOrYaml(bytes: Uint8Array, file: string): Json {
  const text = decodeText(bytes, file);
  if (isYaml(bytes, file)) return parseYaml(text, file);
  const refusal = (message: string, hint: string): Failure =>
    new Failure({ code: "invalid_json", file, message, hint });
  let document: Json;
  try {
    document = JSON.parse(text);
  } catch (error) {
    throw refusal(`This is not valid JSON (${oneLine(messageOf(error))}).`, "Check its commas, quotes and brackets.");
  }
  if (nestsDeeperThan(document, MAX_NESTING)) throw refusal(`Values nest over ${MAX_NESTING} deep.`, "Flatten them.");
  return document;
}

/** Adds the files that the document refers to, as far as the context has them, and returns why any was unreadable. */
function addFiles(references: References, files: LinkedContext["files"]): string[] {
  const losses: string[] = [];
  for (const file of references.wanted) {
    const bytes = files.get(file);
    if (bytes === undefined) continue;
    try {
      references.add(file, bytes ? parseJsonOrYaml(bytes, file) : undefined);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      references.add(file, undefined);
      losses.push(`It refers to ${file}. ${error.problems[0]?.message}`);
    }
  }
  return losses;
}

function convert(
  { file, document, memory }: ParsedOpenApi,
  url: string,
  { siteUrl, files }: LinkedContext,
): LinkedConversion {
  if (!isOpenApi(document)) return { kind: "other_format" };
  const withOtherFiles = [...files].reduce((sum, [name, bytes]) => sum + (bytes ? memoryFor(bytes, name) : 0), memory);
  checkFitsInMemory(file, withOtherFiles);
  const references = new References((address, from) => {
    const path = sitePathOf(address, `/${from}`, siteUrl);
    return path && FILE_NAME.test(path) ? path.slice(1) : undefined;
  });
  references.add(file, document);
  const losses = addFiles(references, files);
  if (files.size + references.wanted.size > MAX_FILES) {
    return { kind: "lost", reason: `It refers to more than ${MAX_FILES} files. Bundle them into one.` };
  }
  if (references.wanted.size > 0) return { kind: "needs_files", files: [...references.wanted] };

  const api = readApi(document, references);
  const title = oneLine(api.title) || posix.basename(file);
  let markdown = `# ${escapeInline(title)}`;
  for (const block of apiBlocks(api, references)) {
    if (markdown.length + block.length > MAX_COPY_LENGTH) {
      losses.push("Its copy is cut at 4 million characters. Split the document into several.");
      markdown += "\n\n> The rest of this document is missing from this copy.";
      break;
    }
    if (block) markdown += `\n\n${block}`;
  }
  const unresolved = [...references.unresolved];
  if (unresolved.length > 0) {
    const named = unresolved.slice(0, MAX_REFERENCES_NAMED).map(mention).join(", ");
    const more =
      unresolved.length > MAX_REFERENCES_NAMED ? ` and ${unresolved.length - MAX_REFERENCES_NAMED} more` : "";
    losses.push(`References that lead out of the site, or to nothing, are not followed: ${named}${more}.`);
  }
  return { kind: "page", page: { url, title, markdown }, losses };
}
