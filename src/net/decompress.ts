import { createBrotliDecompress, createUnzip } from "node:zlib";

/** Undoes a Content-Encoding, stopping at `maxBytes` so that a small body cannot fill the memory. */
export async function decompress(
  body: Buffer,
  encoding: string | undefined,
  maxBytes: number,
): Promise<{ body: Buffer; cut?: "too_large" | "broken" }> {
  const name = encoding?.toLowerCase() ?? "";
  if (body.length === 0 || !["br", "gzip", "x-gzip", "deflate"].includes(name)) return { body };
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (name === "br" ? createBrotliDecompress() : createUnzip()).end(body)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) return { body: Buffer.concat(chunks, maxBytes), cut: "too_large" };
    }
    return { body: Buffer.concat(chunks) };
  } catch {
    return { body: Buffer.concat(chunks), cut: "broken" };
  }
}
