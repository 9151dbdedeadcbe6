import * as z from "zod";
import type { JsonObject } from "../../../core/json.ts";
import type { Caller } from "../../access/callers.ts";
import type { Trace } from "../../base/trace.ts";
import type { Gateway } from "./gateway.ts";

type PathNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | PathNames<Rest> : never;

export interface RouteRequest<Path = string, Query = unknown, Body = unknown, Headers = unknown> {
  readonly caller: Caller;
  readonly trace: Trace;
  readonly params: Readonly<Record<PathNames<Path>, string>>;
  readonly query: Query;
  readonly body: Body;
  readonly headers: Headers;
}

/** One declaration checks a route's requests, types its handler and describes it in the OpenAPI document. */
export interface Route<
  Path extends string = string,
  Query = unknown,
  Body = unknown,
  Headers = unknown,
  Reply = unknown,
> {
  readonly method: "GET" | "POST" | "PATCH" | "DELETE";
  readonly path: Path;
  readonly summary: string;
  /** Every caller needs these. The handler may ask for more. */
  readonly permissions: readonly string[];
  readonly query?: z.ZodType<Query>;
  readonly body?: z.ZodType<Body>;
  /** The body that /docs fills in. It must work as it is, once each `<agent id>` or the like is replaced. */
  readonly example?: JsonObject;
  /** For a body that can hold a whole document, in a field that the handler checks. */
  readonly largeBody?: { readonly maxBytes: number; readonly documentField: string };
  readonly headers?: z.ZodType<Headers>;
  /** The shape of the reply. A route with none answers 204. */
  readonly reply?: z.ZodType<Reply>;
  readonly status?: 201 | 202;
  /** Whether a reply is about work that goes on, which makes it a 202. */
  isPending?(reply: Reply): boolean;
  handle(request: RouteRequest<Path, Query, Body, Headers>, gateway: Gateway): Promise<NoInfer<Reply>>;
}

export function route<Path extends string, Query, Body, Headers, Reply = void>(
  declared: Route<Path, Query, Body, Headers, Reply>,
): Route {
  return declared as Route;
}

/** A path of the OpenAPI document, as the router takes it. */
export function routerPath(path: string): string {
  return path.replace(/\{(\w+)\}/g, ":$1");
}

export const idempotencyHeader = z.object({
  "Idempotency-Key": z
    .string()
    .min(1)
    .max(255)
    .optional()
    .describe("A repeat with the same key joins the first call, and gets its answer."),
});
