import { createHash, timingSafeEqual } from "node:crypto";
import { mention } from "../core/text.ts";
import type { Toolbox } from "../core/tool.ts";
import type { SiteToolbox } from "../mcp/site-toolbox.ts";

/** Limits a site's tools to those that read, for a client that may not run actions. */
export function readOnly(site: SiteToolbox): Toolbox {
  const listings = site.readTools;
  const names = listings.map(({ name }) => name);
  return {
    instructions: site.instructions,
    listTools: async () => listings,
    callTool: async (name, input, context) => {
      if (names.includes(name)) return site.callTool(name, input, context);
      const text =
        `Not sent: there is no tool ${mention(name)} for this client. It has ${names.join(", ")}. ` +
        "A site's actions need the server's FOYER_MCP_TOKEN, sent as a bearer token.";
      return { isError: true, outcome: "not_sent", text };
    },
  };
}

export function holdsToken(authorization: string, token: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  const given = /^bearer +(\S+)$/i.exec(authorization)?.[1];
  return given !== undefined && timingSafeEqual(digest(given), digest(token));
}
