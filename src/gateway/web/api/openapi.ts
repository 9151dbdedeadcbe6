import * as z from "zod";
import { VERSION } from "../../../core/version.ts";
import { availability } from "../../../sdk/wire/availability.ts";
import { errorBody } from "../../../sdk/wire/common.ts";
import { guestStatus, receipt } from "../../../sdk/wire/inbox.ts";
import { AVAILABILITY_PATH, PUBLIC_PATH } from "../../kinds/inbox/public-requests.ts";
import { STATUS_PATH } from "../../kinds/inbox/status-url.ts";
import type { Route } from "../http/route.ts";
import { idempotencyHeader } from "../http/route.ts";
import { EXAMPLE_ACTION, EXAMPLE_INPUT } from "./routes/actions.ts";
import { ROUTES } from "./routes/registry.ts";

function schemaOf(schema: z.ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    // Later versions add fields to replies, so their schemas allow other properties.
    override: ({ jsonSchema }) => {
      if (io === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  return rest;
}

function parameters(schema: z.ZodType | undefined, location: "query" | "header"): object[] {
  const { properties = {}, required = [] } = schema ? schemaOf(schema, "input") : {};
  return Object.entries(properties).map(([name, property]) => ({
    name,
    in: location,
    required: required.includes(name),
    schema: property,
  }));
}

/** An example body is for the example action, so its route names that too. */
function pathParameters(path: string, example: object | undefined): object[] {
  return [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
    example: example && name === "action_name" ? EXAMPLE_ACTION.name : undefined,
  }));
}

function json(schema: object, example?: object): object {
  return { "application/json": { schema, example } };
}

function operation(route: Route, tag: string): object {
  const { method, path, summary, permissions, query, headers, body, reply, status = 200 } = route;
  const content = reply && json(schemaOf(reply, "output"));
  return {
    tags: [tag],
    operationId: `${method.toLowerCase()}${path.slice(3).replace(/\W+/g, "_").replace(/_$/, "")}`,
    summary,
    description: permissions.length > 0 ? `Needs \`${permissions.join("` and `")}\`.` : undefined,
    parameters: [
      ...pathParameters(path, route.example),
      ...parameters(query, "query"),
      ...parameters(headers, "header"),
    ],
    requestBody: body && {
      required: !body.safeParse({}).success,
      content: json(schemaOf(body, "input"), route.example),
    },
    responses: {
      [content ? status : 204]: { description: "Done.", content },
      ...(route.isPending && { 202: { description: "Accepted, and still going.", content } }),
      default: { description: "Refused, or failed.", content: json({ $ref: "#/components/schemas/Error" }) },
    },
  };
}

function publicOperation(): object {
  const input = { schema: { type: "object" }, example: EXAMPLE_INPUT };
  const page = { "text/html": { schema: { type: "string" } } };
  return {
    tags: ["Inbox"],
    operationId: "post_public_request",
    summary: "Send a request to a public inbox action, with no key",
    description: "The body is the action's input. A form is answered with a page, unless Accept names JSON.",
    security: [],
    parameters: [...pathParameters(PUBLIC_PATH, EXAMPLE_INPUT), ...parameters(idempotencyHeader, "header")],
    requestBody: {
      required: true,
      content: { "application/json": input, "application/x-www-form-urlencoded": input, "multipart/form-data": input },
    },
    responses: {
      200: {
        description: "Stored, now or by an earlier copy.",
        content: { ...json(schemaOf(receipt, "output")), ...page },
      },
      303: { description: "Stored, for a form whose Accept names HTML. It leads to the receipt or the success_url." },
      default: {
        description: "Refused, or failed.",
        content: { ...json({ $ref: "#/components/schemas/Error" }), ...page },
      },
    },
  };
}

function availabilityOperation(): object {
  return {
    operationId: "get_public_availability",
    tags: ["Inbox"],
    summary: "List the free slots of a public inbox action that has a capacity, with no key",
    description: "The query may give a value for each field of a slot. A date can be a range: 2027-03-01/2027-03-07.",
    security: [],
    parameters: pathParameters(AVAILABILITY_PATH, undefined),
    responses: {
      200: { description: "The slots that have room.", content: json(schemaOf(availability, "output")) },
      default: { description: "Refused, or failed.", content: json({ $ref: "#/components/schemas/Error" }) },
    },
  };
}

function guestOperation(operationId: string, summary: string): object {
  return {
    operationId,
    tags: ["Inbox"],
    summary,
    security: [],
    parameters: pathParameters(STATUS_PATH, undefined),
    responses: {
      200: { description: "The request's status.", content: json(schemaOf(guestStatus, "output")) },
      default: { description: "Refused, or failed.", content: json({ $ref: "#/components/schemas/Error" }) },
    },
  };
}

export function openApiDocument(): object {
  const paths: Record<string, object> = {};
  for (const [tag, routes] of Object.entries(ROUTES)) {
    for (const route of routes)
      paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operation(route, tag) };
  }
  paths[AVAILABILITY_PATH] = { get: availabilityOperation() };
  paths[STATUS_PATH] = { get: guestOperation("get_public_status", "Read a status_url, with Accept: application/json") };
  paths[`${STATUS_PATH}/cancel`] = { post: guestOperation("post_public_cancel", "Cancel a request, as its guest") };
  paths[PUBLIC_PATH] = { post: publicOperation() };
  return {
    openapi: "3.1.0",
    info: {
      title: "Foyer gateway",
      version: VERSION,
      description:
        "Press Authorize and give an API key to try a route. In an example, replace what stands in angle brackets. Workers connect by WebSocket at `/v1/workers/socket`.",
    },
    // The address is relative, so that it holds behind a proxy and under a path.
    servers: [{ url: "." }],
    security: [{ apiKey: [] }],
    components: {
      securitySchemes: { apiKey: { type: "http", scheme: "bearer" } },
      schemas: { Error: schemaOf(errorBody, "output") },
    },
    paths,
  };
}
