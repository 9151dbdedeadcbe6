import * as z from "zod";
import { VERSION } from "../../core/version.ts";
import { errorBody } from "../../sdk/wire/common.ts";
import type { Route } from "./route.ts";
import { ROUTES } from "./routes/all.ts";

function schemaOf(schema: z.ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    // Later versions add fields to replies, so those stay open.
    override: ({ jsonSchema }) => {
      if (io === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  return rest;
}

function parameters(schema: z.ZodType | undefined, place: "query" | "header"): object[] {
  const { properties = {}, required = [] } = schema ? schemaOf(schema, "input") : {};
  return Object.entries(properties).map(([name, property]) => ({
    name,
    in: place,
    required: required.includes(name),
    schema: property,
  }));
}

function json(schema: object): object {
  return { "application/json": { schema } };
}

function operation(route: Route, tag: string): object {
  const { method, path, summary, permission, query, headers, body, reply, status = 200 } = route;
  const content = reply && json(schemaOf(reply, "output"));
  return {
    tags: [tag],
    operationId: `${method.toLowerCase()}${path.slice(3).replace(/\W+/g, "_").replace(/_$/, "")}`,
    summary,
    description: permission ? `Needs the permission \`${permission}\`.` : undefined,
    parameters: [
      ...[...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
        name,
        in: "path",
        required: true,
        schema: { type: "string" },
      })),
      ...parameters(query, "query"),
      ...parameters(headers, "header"),
    ],
    requestBody: body && { required: !body.safeParse({}).success, content: json(schemaOf(body, "input")) },
    responses: {
      [content ? status : 204]: { description: "Done.", content },
      ...(route.isPending && { 202: { description: "Accepted, and still going.", content } }),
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
  return {
    openapi: "3.1.0",
    info: {
      title: "Foyer gateway",
      version: VERSION,
      description: "Workers connect by WebSocket at `/v1/workers/socket`.",
    },
    // Relative, so that it holds behind a proxy and under a path.
    servers: [{ url: "." }],
    security: [{ apiKey: [] }],
    components: {
      securitySchemes: { apiKey: { type: "http", scheme: "bearer" } },
      schemas: { Error: schemaOf(errorBody, "output") },
    },
    paths,
  };
}
