import { createHash } from "node:crypto";

export const PIECE_NAME = /^[0-9a-f]{16}$/;

/** A piece is named by its content, so that a reader can keep it for ever and can tell if it is damaged. */
export function pieceName(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
