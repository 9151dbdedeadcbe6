import { readFile } from "node:fs/promises";
import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { packageFile } from "../../../core/package-file.ts";
import type { Services } from "../../services/services.ts";
import { readinessOf } from "../../store/readiness.ts";
import { openApiDocument } from "./openapi.ts";

const DOCS_PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Foyer gateway API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger-ui.css">
<nav class="swagger-ui"><p class="wrapper"><a href="console/">Open the console</a></p></nav>
<div id="reference"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script src="docs/start.js"></script>
`;
const DOCS_START =
  'SwaggerUIBundle({ url: new URL("openapi.json", location.href).href, dom_id: "#reference", validatorUrl: null });';
const DOCS_POLICY =
  "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'";

/** The routes that need no key: health, metrics and the API reference. */
export function operationRoutes(
  { database, metrics }: Services,
  isStopping: () => boolean,
): Hono<{ Bindings: HttpBindings }> {
  let document: object | undefined;
  const readiness = readinessOf(database);
  return new Hono<{ Bindings: HttpBindings }>()
    .get("/", (context) => context.redirect("docs"))
    .get("/healthz", (context) => context.json({ status: "ok" }))
    .get("/readyz", async (context) => {
      const status = isStopping() ? "stopping" : await readiness();
      return context.json({ status }, status === "ready" ? 200 : 503);
    })
    .get("/metrics", async (context) =>
      context.body(await metrics.registry.metrics(), 200, { "content-type": metrics.registry.contentType }),
    )
    .get("/openapi.json", (context) => {
      document ??= openApiDocument();
      return context.json(document);
    })
    .get("/docs", (context) => context.html(DOCS_PAGE, 200, { "content-security-policy": DOCS_POLICY }))
    .get("/docs/start.js", (context) => context.body(DOCS_START, 200, { "content-type": "text/javascript" }))
    .get("/docs/:file{swagger-ui(?:-bundle\\.js|\\.css)}", async (context) => {
      // These files are copied there when the package is built, so that the reference works offline.
      const file = context.req.param("file");
      const text = await readFile(packageFile(`assets/${file}`), "utf8");
      return context.body(text, 200, {
        "content-type": `text/${file.endsWith(".css") ? "css" : "javascript"}; charset=utf-8`,
        "cache-control": "max-age=3600",
      });
    });
}
