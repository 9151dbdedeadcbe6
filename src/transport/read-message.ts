import { PARSE_ERROR, readRequestBody } from "@modelcontextprotocol/server";
import type { Json } from "../core/json.ts";
import { errorResponse } from "./error-response.ts";

const MAX_BODY_BYTES = 1024 * 1024;

/** Reads the JSON of a POST, or gives the error to answer it with. */
export async function readMessage(request: Request): Promise<Json | Response> {
  try {
    const body = await readRequestBody(request, MAX_BODY_BYTES);
    return body.tooLarge ? errorResponse(413, "The request is larger than 1 MB.") : JSON.parse(body.text);
  } catch {
    return errorResponse(400, "The request's body is not JSON.", PARSE_ERROR);
  }
}
