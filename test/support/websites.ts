import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { connect } from "./clients.ts";
import { serve } from "./servers.ts";

export function webPage(title, body = "", links = []) {
  const menu = links.map((href) => `<a href="${href}">${href}</a>`).join(" ");
  return `<!doctype html><html lang="en"><title>${title}</title><nav>${menu}</nav><main><h1>${title}</h1>${body}</main></html>`;
}

export function redirect(location, status = 302) {
  return (response) => response.writeHead(status, { location }).end();
}

const TYPES = {
  txt: "text/plain",
  css: "text/css",
  xml: "application/xml",
  gz: "application/gzip",
  pdf: "application/pdf",
};

/**
 * An ordinary website, with ETags. `pages` maps a path to its body, or to a function that answers. It may be a function
 * of the path too. `asked` lists the requests that are not for agent files.
 */
export async function website(pages) {
  let open = 0;
  let mostAtOnce = 0;
  const server = await serve((request, response) => {
    request.at = Date.now();
    mostAtOnce = Math.max(mostAtOnce, ++open);
    response.once("close", () => open--);
    const page = typeof pages === "function" ? pages(request.url) : pages[request.url];
    if (typeof page === "function") return page(response, request);
    if (page === undefined) return response.writeHead(404).end();
    const etag = `"${createHash("sha1").update(page).digest("hex")}"`;
    request.isUnchanged = request.headers["if-none-match"] === etag;
    if (request.isUnchanged) return response.writeHead(304).end();
    return response
      .writeHead(200, { etag, "content-type": TYPES[request.url.split(".").at(-1)] ?? "text/html" })
      .end(page);
  });
  const crawled = () => server.requests.filter(({ url }) => !/\/_mira\/|\/llms/.test(url));
  return { ...server, crawled, asked: () => crawled().map(({ url }) => url), mostAtOnce: () => mostAtOnce };
}

/** An MCP session on a site that has to be crawled. */
export async function openCrawled(url, { flags = [], env } = {}) {
  const session = await connect(["--url", url, ...flags], { env });
  const urls = async (query) => (await session.json("search", { query })).map((hit) => hit.url);
  /** Starts the crawl, waits for its end, and lists its pages. */
  const crawl = async () => {
    await session.call("list_pages");
    await expect.poll(async () => (await session.json("site_info")).coverage.crawling).toBe(false);
    return (await session.json("list_pages", { limit: 2000 })).map((page) => page.url);
  };
  return { ...session, urls, crawl };
}

export const slowly = (milliseconds, body) => async (response) => {
  await sleep(milliseconds);
  response.writeHead(200, { "content-type": "text/html" }).end(body);
};

export const answering = (status, headers, body) => (response) =>
  response.writeHead(status, { "content-type": "text/html", ...headers }).end(body);
