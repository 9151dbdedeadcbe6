import { createHash } from "node:crypto";

/**
 * Names a piece by a hash of its text, so that a reader can cache it for ever and can tell if it is damaged. Readers
 * check the name with `matchesPieceName`, which does not need Node.
 */
export function pieceName(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
