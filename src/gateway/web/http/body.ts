import type { IncomingMessage } from "node:http";
import type { Json } from "../../../core/json.ts";
import { MAX_PAYLOAD_BYTES } from "../../../sdk/delivery.ts";
import { ApiError, badField } from "../../base/errors.ts";
import { checkStorable } from "../../base/validation.ts";
import type { Route } from "./route.ts";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** A request's body, refused as soon as it is too large. */
export function readBytes(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = (): void =>
      reject(
        new ApiError(413, "payload_too_large", `The body is larger than ${maxBytes / 1024} KB.`, { field: "body" }),
      );
    if (Number(request.headers["content-length"]) > maxBytes) return refuse();
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > maxBytes) refuse();
      else chunks.push(chunk);
    });
    const broke = (): void => {
      if (!request.complete) reject(badField("body", "did not arrive whole."));
    };
    if (request.destroyed) broke();
    request.on("error", broke).on("end", () => resolve(Buffer.concat(chunks)));
  });
}

export async function readText(request: IncomingMessage, maxBytes = MAX_PAYLOAD_BYTES): Promise<string> {
  const bytes = await readBytes(request, maxBytes);
  try {
    return utf8.decode(bytes);
  } catch {
    throw badField("body", "is not UTF-8 text.");
  }
}

/** An empty body counts as `{}`: the Mobius SDK declares JSON even when it sends none. */
export function parseJson(text: string): Json {
  try {
    return text.trim() ? JSON.parse(text) : {};
  } catch (error) {
    const position = /position (\d+)/.exec(String(error))?.[1];
    throw badField("body", `is not valid JSON${position ? `, at character ${position}` : ""}.`);
  }
}

export async function readJsonBody(request: IncomingMessage, large: Route["largeBody"]): Promise<Json> {
  const json = parseJson(await readText(request, large?.maxBytes));
  checkStorable(json, [], large?.documentField);
  return json;
}
