import * as z from "zod";
import { headerFault } from "../../../../core/headers.ts";
import { isObject, type JsonObject, nestsDeeperThan } from "../../../../core/json.ts";
import { decodeBody } from "../../../../net/decode.ts";
import { MAX_PAYLOAD_BYTES } from "../../../../sdk/delivery.ts";
import { MAX_DOCUMENT_BYTES } from "../../../../sdk/wire/accounts.ts";
import { text } from "../../../../sdk/wire/common.ts";
import { ALLOW_PRIVATE_HINT, checkEndpoint } from "../../../base/endpoints.ts";
import { type ApiError, badField } from "../../../base/errors.ts";
import type { Attempt } from "../../../catalog/executor.ts";
import { attemptForFailure, attemptForReply, jsonOf, type Reply, replyOf } from "../../../catalog/http-attempt.ts";
import type { Services } from "../../../services/services.ts";
import type { Listing, Provider } from "../provider.ts";
import { jsonWithoutSecrets, withoutSecrets } from "../secrets.ts";
import { DOCUMENT_FIELD, type OperationTool } from "./plan.ts";
import { readOnThread } from "./reader.ts";
import { requestFor } from "./request.ts";

const FETCH_TIMEOUT_MS = 30_000;
const MAX_DOCUMENT_DEPTH = 200;

const headers = z.record(z.string(), z.string().max(8000)).superRefine((all, context) => {
  for (const [name, value] of Object.entries(all)) {
    const fault = headerFault(name, value);
    if (fault) context.addIssue({ code: "custom", message: `cannot be sent. ${fault.slice(0, -1)}` });
  }
});

const credentials = z.strictObject({
  url: text(2000).regex(/^[^?#]*$/, "must have no query or fragment"),
  document: z.custom<string | JsonObject>(
    (value) => typeof value === "string" || isObject(value),
    "must be an OpenAPI document, as an object or as text, or its address",
  ),
  headers: headers.optional(),
  only: z.array(text(500)).min(1).max(5000).optional(),
});
type Credentials = z.output<typeof credentials>;

function addressOf(document: Credentials["document"]): string | undefined {
  return typeof document === "string" && /^\s*https?:\/\//i.test(document) ? document.trim() : undefined;
}

function headersOf(account: Credentials): Record<string, string> {
  return Object.fromEntries(Object.entries(account.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]));
}

function tooLarge(): ApiError {
  return badField(DOCUMENT_FIELD, `is larger than ${MAX_DOCUMENT_BYTES / 1024 / 1024} MB.`);
}

async function fetchDocument(url: URL, account: Credentials, { http }: Services): Promise<string> {
  const isApis = url.origin === new URL(account.url).origin;
  const result = await http.request({
    method: "GET",
    url,
    headers: { "accept-encoding": "gzip", ...(isApis && headersOf(account)) },
    maxBytes: MAX_DOCUMENT_BYTES,
    timeoutMs: FETCH_TIMEOUT_MS,
  });
  if (result.kind === "not_sent" && result.refused)
    throw badField(DOCUMENT_FIELD, `is refused: ${result.reason}. ${ALLOW_PRIVATE_HINT}`);
  if (result.kind !== "answered") throw badField(DOCUMENT_FIELD, `could not be fetched (${result.reason}).`);
  if (result.status !== 200) {
    const advice = result.headers.location ? ", a redirect, which is not followed. Give the final address" : "";
    throw badField(DOCUMENT_FIELD, `answered HTTP ${result.status}${advice}.`);
  }
  if (result.cut === "too_large") throw tooLarge();
  if (result.cut) throw badField(DOCUMENT_FIELD, "did not arrive whole.");
  return decodeBody(result.body, result.headers["content-type"]);
}

function inlineText(document: Credentials["document"]): string {
  if (nestsDeeperThan(document, MAX_DOCUMENT_DEPTH))
    throw badField(DOCUMENT_FIELD, `nests over ${MAX_DOCUMENT_DEPTH} deep.`);
  const written = typeof document === "string" ? document : JSON.stringify(document);
  if (Buffer.byteLength(written) > MAX_DOCUMENT_BYTES) throw tooLarge();
  return written;
}

/** An API may send back what it was sent. JSON is cleaned value by value, since its escapes could hide a secret. */
function cleaned(reply: Reply, account: Credentials): Reply {
  if (!account.headers) return reply;
  const json = jsonOf(reply);
  const clean =
    json === undefined ? withoutSecrets(reply.text, account) : JSON.stringify(jsonWithoutSecrets(json, account));
  return { ...reply, text: clean };
}

/** Any REST API that an OpenAPI document describes. Each operation is a tool. */
export const openapi: Provider<Credentials, OperationTool> = {
  credentials,

  checkAddress({ url, document }, policy): void {
    checkEndpoint("credentials.url", url, policy);
    const address = addressOf(document);
    if (address) checkEndpoint(DOCUMENT_FIELD, address, policy);
  },

  async listTools(account, services, prefix): Promise<Listing<OperationTool>> {
    const address = addressOf(account.document);
    return readOnThread({
      text: address ? await fetchDocument(new URL(address), account, services) : inlineText(account.document),
      prefix,
      only: account.only,
      accountHeaders: Object.keys(headersOf(account)),
    });
  },

  checkInput: ({ request }, input) => void requestFor(request, input),
  details: ({ request }) => [["Operation", `${request.method} ${request.path}`]],

  async call({ credentials: account, tool, input, traceHeaders, reauthorize }, { http, settings }): Promise<Attempt> {
    const request = requestFor(tool.request, input);
    const refusal = await reauthorize();
    if (refusal) return refusal;
    const result = await http.request({
      method: tool.request.method,
      url: new URL(account.url.replace(/\/+$/, "") + request.target),
      // The account's headers come last, so that nothing overrides them.
      headers: { accept: "application/json, */*;q=0.1", ...traceHeaders, ...request.headers, ...headersOf(account) },
      body: request.body,
      maxBytes: MAX_PAYLOAD_BYTES,
      timeoutMs: settings.deliveryTimeoutMs,
    });
    if (result.kind !== "answered") return attemptForFailure(result);
    return { ...attemptForReply(cleaned(replyOf(result), account)), httpStatus: result.status };
  },
};
