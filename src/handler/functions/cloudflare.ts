import { linkTo } from "../../format/paths.ts";
import { basePath, handle } from "./site.ts";

interface Bindings {
  readonly ASSETS: { fetch(request: Request): Promise<Response> };
}

/** The assets lie at the root, wherever the site is served. */
async function fromAssets(request: Request, { ASSETS }: Bindings): Promise<Response> {
  const url = new URL(request.url);
  const base = new URL(`${linkTo(basePath)}/`, url).pathname.slice(0, -1);
  if (base === "" || !`${url.pathname}/`.startsWith(`${base}/`)) return ASSETS.fetch(request);
  if (url.pathname === base) return Response.redirect(`${url.origin}${base}/${url.search}`, 307);
  url.pathname = url.pathname.slice(base.length);
  const response = await ASSETS.fetch(new Request(url, request));
  // With this status the assets add or drop a slash or `.html`, and they know nothing of the base path.
  const location = response.status === 307 && response.headers.get("location");
  return location ? Response.redirect(url.origin + base + location, 307) : response;
}

export default {
  fetch: (request: Request, bindings: Bindings): Promise<Response> =>
    handle(request, (asked) => fromAssets(asked, bindings)),
};
