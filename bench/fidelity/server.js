// Serves a site on loopback. It is the browser's proxy too, and so can refuse every request that is for anywhere else.
import { isUtf8 } from "node:buffer";
import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";

const BLANK_IMAGE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"/>';

export async function serveSite(folder) {
  const app = new Hono();
  // Pictures say nothing here, and a missing one can make a page's script hide its surroundings.
  app.use(async (context, next) => {
    if (context.req.header("sec-fetch-dest") !== "image") return next();
    return context.body(BLANK_IMAGE, 200, { "content-type": "image/svg+xml" });
  });
  // Hosts say that a page is UTF-8. One that is not must be left to name its own charset.
  app.use(async (context, next) => {
    await next();
    if (!context.res.headers.get("content-type")?.startsWith("text/html")) return;
    const bytes = await context.res.arrayBuffer();
    const type = isUtf8(bytes) ? "text/html; charset=utf-8" : "text/html";
    context.res = new Response(bytes, context.res);
    context.header("content-type", type);
  });
  app.use(serveStatic({ root: folder }));

  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const answer = getRequestListener(app.fetch);
  server.on("request", (request, response) => {
    if (request.url.startsWith(`${origin}/`)) void answer(request, response);
    else response.writeHead(403).end();
  });
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { origin, close };
}
