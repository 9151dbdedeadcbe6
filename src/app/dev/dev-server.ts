import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { basePathOf, linkTo } from "../../format/paths.ts";
import { SiteTools } from "../../mcp/site-tools.ts";
import { ANY_ADDRESS } from "../../net/guard.ts";
import { listen } from "../../net/listen.ts";
import type { Config } from "../../publisher/config/load.ts";
import { createFolderPreviewer, isPublishedFolder } from "../../publisher/incremental/folder-preview.ts";
import { createPreviewer, type Preview } from "../../publisher/incremental/preview.ts";
import { ProjectFiles } from "../../publisher/input/files.ts";
import { mcpHttpHandler } from "../../transport/http.ts";
import { refuseForeign } from "../../transport/local-guard.ts";
import { startEmbeddedGateway } from "./embedded-gateway.ts";
import { BUILD_ID_PATH } from "./page-additions.ts";
import { PreviewSource } from "./preview-source.ts";
import { answerFrom } from "./static-host.ts";

const CONSOLE_PATH = "/_foyer/console";

export interface DevOptions {
  readonly root: string;
  readonly port: number;
  onBuilt(preview: Preview): void;
  onError(message: string): void;
}

export interface DevServer {
  readonly siteUrl: string;
  readonly mcpUrl: string;
  readonly consoleUrl: string;
  readonly gateway: { readonly url: string; readonly keyFile: string };
  stop(): Promise<void>;
}

/** Serves a project or a published folder to people and to agents on loopback, with a gateway of its own for its actions. */
export async function startDevServer({ root: given, port, onBuilt, onError }: DevOptions): Promise<DevServer> {
  const folder = new ProjectFiles(given);
  const { root } = folder;
  const isPublished = isPublishedFolder(folder);
  // A tab that is open from the last run keeps polling, and its requests must not hang while the gateway starts.
  let respond: RequestListener = (_request, response) => response.destroy();
  const server = createServer((request, response) => respond(request, response));
  const origin = await listen(server, "127.0.0.1", port);
  // A published folder is uploaded whole, so the inbox and its key must stay out of it.
  const scratch = isPublished ? realpathSync.native(mkdtempSync(join(tmpdir(), "foyer-dev-"))) : undefined;
  const removeScratch = (): void => {
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  };
  const gateway = await startEmbeddedGateway(scratch ?? root, onError).catch((error) => {
    server.close();
    removeScratch();
    throw error;
  });
  const adjustConfig = async (config: Config): Promise<Config> => ({
    ...config,
    site: { ...config.site, url: origin + linkTo(basePathOf(config.site.url)) },
    actions: await gateway.receive(config.actions),
  });
  const previewer = isPublished
    ? createFolderPreviewer(root, { adjustActions: gateway.receive, onBuilt })
    : createPreviewer(root, { adjustConfig, onBuilt });
  const tools = new SiteTools(new PreviewSource(root, previewer), {
    label: { site: "preview", address: `${origin}/` },
    isOneOfSeveral: false,
    trusted: true,
    policy: ANY_ADDRESS,
    consent: "auto",
    maxResultBytes: 24_000,
  });
  const mcp = mcpHttpHandler(tools);

  const app = new Hono();
  app.use(async (context, next) => {
    context.header("cache-control", "no-cache");
    return refuseForeign(context.req.raw) ?? next();
  });
  app.all("/mcp", ({ req }) => mcp.fetch(req.raw));
  app.get(BUILD_ID_PATH, async (context) => context.text((await previewer.current()).id));
  app.get(CONSOLE_PATH, async (context) => context.redirect(await gateway.signInUrl()));
  app.get("*", async (context) => answerFrom(await previewer.current(), context));
  respond = getRequestListener(app.fetch);

  const stop = async (): Promise<void> => {
    const closed = once(server.close(), "close");
    await mcp.close();
    server.closeAllConnections();
    await Promise.all([closed, tools.close(), gateway.stop()]);
    removeScratch();
  };
  const { basePath } = await previewer.current().catch(async (error) => {
    await stop();
    throw error;
  });
  return {
    siteUrl: `${origin}${linkTo(basePath)}/`,
    mcpUrl: `${origin}/mcp`,
    consoleUrl: origin + CONSOLE_PATH,
    gateway,
    stop,
  };
}
