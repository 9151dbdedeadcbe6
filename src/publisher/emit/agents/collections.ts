import { MAX_FILE_BYTES } from "../../../format/limits.ts";
import { collectionPath } from "../../../format/paths.ts";
import type { Collection } from "../../site/site.ts";
import { type EmitContext, type Emitter, oncePerBuild } from "../common/emitter.ts";
import { asParts, type Serialized, writeAll } from "./parts.ts";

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

function serialize({ name, entries }: Collection): Serialized {
  const texts = entries.map((entry) => JSON.stringify(entry));
  const [whole = "[]", ...overflow] = joinIntoArrays(texts, MAX_FILE_BYTES);
  if (overflow.length === 0) return { files: [{ path: collectionPath(name), text: whole }] };
  return asParts(joinIntoArrays(texts, PART_BYTES));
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
  emit: (context, output) => writeAll(serializedCollections(context).values(), output),
};
