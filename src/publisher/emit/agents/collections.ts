import { MAX_FILE_BYTES } from "../../../format/limits.ts";
import { collectionPath, piecePath } from "../../../format/paths.ts";
import { pieceName } from "../../../format/piece-name.ts";
import type { OutputFile } from "../../site/output-file.ts";
import type { Collection } from "../../site/site.ts";
import { type EmitContext, type Emitter, oncePerBuild } from "../common/emitter.ts";

/** A collection as JSON: one file or, if that would be too large for readers, several parts. */
interface SerializedCollection {
  readonly files: readonly OutputFile[];
  readonly partNames?: readonly string[];
}

const PART_BYTES = MAX_FILE_BYTES / 4;

/** Joins entries that are JSON already into as few JSON arrays of at most `maxBytes` as their order allows. */
function joinIntoArrays(entries: readonly string[], maxBytes: number): string[] {
  const groups: string[][] = [];
  let bytesLeft = 0;
  for (const entry of entries) {
    const bytes = Buffer.byteLength(entry) + 1;
    if (bytes > bytesLeft) {
      groups.push([]);
      bytesLeft = maxBytes - 1;
    }
    groups.at(-1)?.push(entry);
    bytesLeft -= bytes;
  }
  return groups.map((group) => `[${group.join(",")}]`);
}

function serialize({ name, entries }: Collection): SerializedCollection {
  const texts = entries.map((entry) => JSON.stringify(entry));
  const [whole = "[]", ...overflow] = joinIntoArrays(texts, MAX_FILE_BYTES);
  if (overflow.length === 0) return { files: [{ path: collectionPath(name), text: whole }] };
  const parts = joinIntoArrays(texts, PART_BYTES).map((text) => ({ name: pieceName(text), text }));
  return {
    files: parts.map((part) => ({ path: piecePath(part.name), text: part.text })),
    partNames: parts.map((part) => part.name),
  };
}

const serializedCollections = oncePerBuild(
  ({ site }) => new Map(site.collections.map((collection) => [collection.name, serialize(collection)])),
);

/** Returns the names of a collection's parts, or nothing if it fits in one file. */
export function partsOfCollection(context: EmitContext, name: string): readonly string[] | undefined {
  return serializedCollections(context).get(name)?.partNames;
}

export const collectionsEmitter: Emitter = {
  audience: "foyer",
  emit(context, output): void {
    const files = [...serializedCollections(context).values()].flatMap((collection) => collection.files);
    // A part is named by its content, so two equal parts are one file.
    for (const file of new Map(files.map((file) => [file.path, file])).values()) output(file);
  },
};
