import { MAX_FILE_BYTES } from "../../format/limits.ts";
import { collectionPath, piecePath } from "../../format/paths.ts";
import { pieceName } from "../../format/piece-name.ts";
import type { OutputFile, Site } from "../site.ts";

/** By collection: the names of its parts, if it is too large for one file. */
export type CollectionParts = ReadonlyMap<string, readonly string[] | undefined>;

const PART_BYTES = MAX_FILE_BYTES / 4;

function grouped(entries: readonly string[], maxBytes: number): string[] {
  const groups: string[][] = [];
  let room = 0;
  for (const entry of entries) {
    const bytes = Buffer.byteLength(entry) + 1;
    if (bytes > room) {
      groups.push([]);
      room = maxBytes - 1;
    }
    groups.at(-1)?.push(entry);
    room -= bytes;
  }
  return groups.map((group) => `[${group.join(",")}]`);
}

export function collectionFiles({ collections }: Site): { name: string; parts?: string[]; files: OutputFile[] }[] {
  return collections.map(({ name, entries }) => {
    const texts = entries.map((entry) => JSON.stringify(entry));
    const [whole = "[]", ...more] = grouped(texts, MAX_FILE_BYTES);
    if (more.length === 0) return { name, files: [{ path: collectionPath(name), text: whole }] };
    const parts = grouped(texts, PART_BYTES).map((text) => ({ name: pieceName(text), text }));
    return {
      name,
      parts: parts.map((part) => part.name),
      files: parts.map((part) => ({ path: piecePath(part.name), text: part.text })),
    };
  });
}
