import { MIMEType } from "node:util";

/** A body as text, in the charset that its Content-Type declares. A character that is cut off at the end is dropped. */
export function decodeBody(body: Uint8Array, contentType: string | undefined): string {
  // Streaming holds back a cut character. It also avoids Node 20's shortcut, which reads windows-1252 as Latin-1.
  return decoderFor(contentType ?? "").decode(body, { stream: true });
}

function decoderFor(contentType: string): InstanceType<typeof TextDecoder> {
  try {
    return new TextDecoder(new MIMEType(contentType).params.get("charset") ?? "utf-8");
  } catch {
    // The header is missing or malformed, or its charset is unknown.
    return new TextDecoder();
  }
}
