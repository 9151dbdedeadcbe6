import { readFileSync } from "node:fs";
import { join } from "node:path";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StreamableHTTPClientTransport as HttpTransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Miniflare } from "miniflare";
import { onTestFinished } from "vitest";
import { officialClient, sessionOf } from "./clients.ts";

/** Runs a project as its wrangler.json says, in Cloudflare's runtime. Returns its address, with no final slash. */
export async function onCloudflare(root) {
  const { main, assets, compatibility_date } = JSON.parse(readFileSync(join(root, "wrangler.json"), "utf8"));
  const rules = assets.run_worker_first;
  const routing = Array.isArray(rules)
    ? {
        static_routing: {
          user_worker: rules.filter((rule) => !rule.startsWith("!")),
          asset_worker: rules.filter((rule) => rule.startsWith("!")).map((rule) => rule.slice(1)),
        },
      }
    : { invoke_user_worker_ahead_of_assets: rules };
  const runtime = new Miniflare({
    // Otherwise it fetches data from Cloudflare.
    cf: false,
    telemetry: { enabled: false },
    host: "127.0.0.1",
    port: 0,
    compatibilityDate: compatibility_date,
    modulesRoot: root,
    modules: [{ type: "ESModule", path: join(root, main) }],
    outboundService: () => new Response("The worker must fetch nothing.", { status: 599 }),
    assets: {
      directory: join(root, assets.directory),
      binding: assets.binding,
      routerConfig: { has_user_worker: true, ...routing },
      assetConfig: { not_found_handling: assets.not_found_handling },
    },
  });
  onTestFinished(() => runtime.dispose());
  return (await runtime.ready).origin;
}

/** Connects an official client over HTTP. With several addresses, its requests go to each in turn. */
export async function connectTo(addresses, kind = "v2 legacy") {
  const all = [addresses].flat();
  let next = 0;
  const options = { fetch: (_url, init) => fetch(all[next++ % all.length], init) };
  const client = officialClient(kind);
  await client.connect(new (kind === "v1" ? HttpTransportV1 : StreamableHTTPClientTransport)(new URL(all[0]), options));
  onTestFinished(() => client.close());
  return sessionOf(client, kind);
}
