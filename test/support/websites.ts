import { createHash } from "node:crypto";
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
