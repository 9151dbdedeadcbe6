import { isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import { ApiError, badField } from "../../base/errors.ts";
import { readBytes } from "../http/body.ts";

export const FORM_TYPES = ["application/x-www-form-urlencoded", "multipart/form-data"];

export interface PostedForm {
  readonly typed: URLSearchParams;
  /** Why the form cannot be taken. What was typed is still read, so that it can be handed back. */
  readonly refusal?: ApiError;
}

/** What a browser really sends from a page that is labelled Latin-1, or not labelled at all. */
const legacyText = new TextDecoder("windows-1252");

function wrongEncoding(): ApiError {
  const message = 'The form was not sent as UTF-8, so its letters cannot be read. Give it accept-charset="utf-8".';
  return new ApiError(400, "bad_request", message, { field: "body", cause: "wrong_encoding" });
}

function readUrlEncoded(body: Buffer): PostedForm {
  const unescaped = body
    .toString("latin1")
    .replace(/%([89a-f][\da-f])/gi, (_escape, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  const bytes = Buffer.from(unescaped, "latin1");
  // The bytes are escaped again, since URLSearchParams misreads a raw letter beside a stray %.
  const parsed = (text: string): URLSearchParams => new URLSearchParams(text.replace(/\P{ASCII}+/gu, encodeURI));
  if (isUtf8(bytes)) return { typed: parsed(bytes.toString()) };
  return { typed: parsed(legacyText.decode(bytes)), refusal: wrongEncoding() };
}

async function readMultipart(body: Buffer, contentType: string): Promise<PostedForm> {
  const entriesOf = async (bytes: Uint8Array): Promise<[string, string | File][]> => {
    const message = new Response(Uint8Array.from(bytes), { headers: { "content-type": contentType } });
    const form = await message.formData().catch(() => {
      throw badField("body", "is not valid multipart/form-data.");
    });
    return [...form];
  };
  const textsIn = (entries: [string, string | File][]): URLSearchParams =>
    new URLSearchParams(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
  const entries = await entriesOf(body);
  // A file control in which nothing was chosen sends an empty file.
  if (entries.some(([, value]) => typeof value !== "string" && value.size > 0)) {
    const message = "The form holds a file, and an inbox takes only text.";
    const refusal = new ApiError(400, "bad_request", message, { field: "body", cause: "no_files" });
    return { typed: textsIn(entries), refusal };
  }
  if (isUtf8(body)) return { typed: textsIn(entries) };
  return { typed: textsIn(await entriesOf(Buffer.from(legacyText.decode(body)))), refusal: wrongEncoding() };
}

export async function readPostedForm(request: IncomingMessage, maxBytes: number): Promise<PostedForm> {
  const contentType = request.headers["content-type"] ?? "";
  const body = await readBytes(request, maxBytes);
  return /^\s*multipart/i.test(contentType) ? readMultipart(body, contentType) : readUrlEncoded(body);
}
