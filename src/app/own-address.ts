import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CONTENT_PATH, MCP_PATH, publicUrl } from "../format/paths.ts";
import { contentFile } from "../format/shapes.ts";
import { parseFile } from "../reader/files/published.ts";
import { siteRootOf } from "../reader/files/web-source.ts";
import type { SiteLocation } from "./site-location.ts";
import { siteFetcher } from "./sources/deployed-source.ts";

const WAIT_MS = 3000;
const MAX_BYTES = 4 * 1024 * 1024;

async function deployedContent(address: string): Promise<string> {
  const fetcher = siteFetcher(address);
  const url = new URL(siteRootOf(address) + CONTENT_PATH);
  const answer = await fetcher.request({ method: "GET", url, headers: {}, maxBytes: MAX_BYTES, timeoutMs: WAIT_MS });
  await fetcher.close();
  return answer.kind === "answered" ? new TextDecoder().decode(answer.body) : "";
}

/** The MCP address that a deployed or built site says it has. There is none if the site cannot be read just now. */
export async function ownAddressOf(location: SiteLocation): Promise<string | undefined> {
  if ("root" in location) return undefined;
  try {
    const text =
      "url" in location ? await deployedContent(location.url) : readFileSync(join(location.dir, CONTENT_PATH), "utf8");
    const { mcp, site } = parseFile(text, CONTENT_PATH, contentFile);
    // A preview has another host name than the one that the site was built for, so the address given comes first.
    const root = "url" in location ? siteRootOf(location.url) : site.url;
    return mcp && root ? publicUrl(root, MCP_PATH) : undefined;
  } catch {
    return undefined;
  }
}
