import { piecePath } from "../../../format/paths.ts";
import { pieceName } from "../../../format/piece-name.ts";
import type { Output, OutputFile } from "../../site/output-file.ts";

/** A collection or a data file as JSON: one file or, if that would be too large for readers, several parts. */
export interface Serialized {
  readonly files: readonly OutputFile[];
  readonly partNames?: readonly string[];
}

export function asParts(texts: readonly string[]): Serialized {
  const parts = texts.map((text) => ({ name: pieceName(text), text }));
  return {
    files: parts.map(({ name, text }) => ({ path: piecePath(name), text })),
    partNames: parts.map(({ name }) => name),
  };
}

export function writeAll(all: Iterable<Serialized>, output: Output): void {
  const files = [...all].flatMap((serialized) => serialized.files);
  // A part is named by its content, so two equal parts are one file.
  for (const file of new Map(files.map((file) => [file.path, file])).values()) output(file);
}
