/**
 * A file to publish at a path of the site. It has its text, or the parts of a text that may be too long for one string,
 * or the absolute path of a file to copy.
 */
export type OutputFile = { readonly path: string } & (
  | { readonly text: string }
  | { readonly parts: readonly string[] }
  | { readonly copyOf: string }
);

/** Takes each file as it is made, so that a build need not hold them all. A later file replaces an earlier one. */
export type Output = (file: OutputFile) => void;

export type WholeFile = Exclude<OutputFile, { readonly parts: unknown }>;

export function joinParts(file: OutputFile): WholeFile {
  return "parts" in file ? { path: file.path, text: file.parts.join("") } : file;
}
