import { isUtf8 } from "node:buffer";
import { Failure } from "../../core/problem.ts";
import { lineAt } from "../../core/text.ts";

export const MAX_TEXT_BYTES = 64 * 1024 * 1024;

const CARRIAGE_RETURN = 13;
const utf8 = new TextDecoder();

/** Decodes a source file as UTF-8, drops any byte-order mark, and turns its line ends into LF. */
export function decodeText(bytes: Uint8Array, file: string): string {
  const buffer = asBuffer(bytes);
  // UTF-16 text can be valid UTF-8 too, but is then full of zero bytes.
  if (!isUtf8(buffer) || buffer.includes(0)) {
    const lossy = buffer.toString();
    throw new Failure({
      code: "not_utf8",
      file,
      line: lineAt(lossy, lossy.indexOf("\ufffd")),
      message: "The file is not UTF-8 text.",
      hint: "Save it again with the encoding UTF-8.",
    });
  }
  const text = utf8.decode(buffer);
  return buffer.includes(CARRIAGE_RETURN) ? text.replace(/\r\n?/g, "\n") : text;
}

/** Views the same memory as a Buffer. Bytes that come from another thread or from `fetch` are not one. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
