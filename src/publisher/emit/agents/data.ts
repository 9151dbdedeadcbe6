import type { Json } from "../../../core/json.ts";
import { MAX_FILE_BYTES, MAX_PARTS } from "../../../format/limits.ts";
import { dataPath } from "../../../format/paths.ts";
import { type EmitContext, type Emitter, oncePerBuild } from "../common/emitter.ts";
import { asParts, type Serialized, writeAll } from "./parts.ts";

/** In UTF-16 units, each of which takes at most three bytes. */
const PART_LENGTH = MAX_FILE_BYTES / 4;

/** Cuts a text into JSON strings, and never between the halves of a character. */
function cutIntoStrings(text: string): string[] {
  const strings: string[] = [];
  for (let start = 0; start < text.length; ) {
    const isInsideCharacter = (text.codePointAt(start + PART_LENGTH - 1) ?? 0) > 0xffff;
    const end = start + PART_LENGTH + Number(isInsideCharacter);
    strings.push(JSON.stringify(text.slice(start, end)));
    start = end;
  }
  return strings;
}

/** A value's bulk may lie in one deep list or one string, so it is its JSON text that is split. */
function serialize(name: string, value: Json): Serialized {
  const text = JSON.stringify(value);
  const canBeSplit = text.length <= PART_LENGTH * MAX_PARTS;
  if (canBeSplit && Buffer.byteLength(text) > MAX_FILE_BYTES) return asParts(cutIntoStrings(text));
  return { files: [{ path: dataPath(name), text }] };
}

const serializedData = oncePerBuild(
  ({ site }) => new Map([...site.data].map(([name, value]) => [name, serialize(name, value)])),
);

/** Returns the names of a data file's parts, or nothing if it fits in one file. */
export function partsOfData(context: EmitContext, name: string): readonly string[] | undefined {
  return serializedData(context).get(name)?.partNames;
}

export const dataEmitter: Emitter = {
  audience: "foyer",
  emit: (context, output) => writeAll(serializedData(context).values(), output),
};
