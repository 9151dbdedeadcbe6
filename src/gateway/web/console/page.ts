import type * as z from "zod";
import type { Caller } from "../../access/callers.ts";
import { READ_INBOX } from "../../access/rights.ts";
import type { ApiError } from "../../base/errors.ts";
import type { Trace } from "../../base/trace.ts";
import { validate } from "../../base/validation.ts";
import type { Gateway } from "../http/gateway.ts";
import type { Html } from "../pages/document.ts";

export interface PageRequest {
  readonly caller: Caller;
  readonly trace: Trace;
  readonly url: string;
  readonly query: URLSearchParams;
  readonly form: URLSearchParams;
  /** The hidden control that every form which posts must hold. */
  readonly formToken: Html;
}

/** What goes inside the console's frame. */
export interface View {
  readonly title: string;
  readonly body: Html;
  /** The error that the body shows. It also sets the response's status. */
  readonly error?: ApiError;
}

export type Section = "inbox" | "day" | "approvals" | "my-calls" | "catalog" | "invocations" | "assistants";

/** Every page lies directly under /console/ and links relatively, so the console also works under a proxy's path. */
export interface ConsolePage {
  readonly method: "GET" | "POST";
  readonly name: string;
  /** The same permissions as the API route that does the same thing. */
  readonly permissions: readonly string[];
  handle(request: PageRequest, gateway: Gateway): Promise<View | Response>;
}

/** The first page that a person may open. */
export function homeOf({ rights }: Caller): Section {
  return rights.has(READ_INBOX) ? "inbox" : "approvals";
}

export const PAGE_SIZE = 25;

export function linkTo(name: string, values: Readonly<Record<string, string | undefined>> = {}): string {
  const query = new URLSearchParams(
    Object.entries(values).filter((entry): entry is [string, string] => Boolean(entry[1])),
  );
  return query.size > 0 ? `${name}?${query}` : name;
}

export function redirectTo(location: string, headers: Record<string, string> = {}): Response {
  return new Response(null, { status: 303, headers: { location, "cache-control": "no-store", ...headers } });
}

/** Checks a query or a form by an API shape. Empty controls, and names that the shape lacks, are left out. */
export function valuesOf<Values>(shape: z.ZodType<Values> & { shape: object }, given: URLSearchParams): Values {
  const entries = [...given].filter(([name, text]) => text !== "" && Object.hasOwn(shape.shape, name));
  return validate(shape, Object.fromEntries(entries), "query");
}

export function idIn(query: URLSearchParams): string {
  return query.get("id") ?? "";
}

/** A list's query without the names that bring up a notice, which is shown only once. */
export function withoutNotice(query: URLSearchParams): Record<string, string> {
  return Object.fromEntries([...query].filter(([name]) => !["deleted", "marked", "changed", "id"].includes(name)));
}
