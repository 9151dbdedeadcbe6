import { readFile } from "node:fs/promises";
import { serveStatic } from "@hono/node-server/serve-static";
import type { Context } from "hono";
import { accepts } from "hono/accepts";
import { getMimeType } from "hono/utils/mime";
import { copyPath, decodePath, htmlPath } from "../../format/paths.ts";
import type { Preview } from "../../publisher/incremental/preview.ts";
import { failurePage, withAdditions } from "./page-additions.ts";

const MARKDOWN = "text/markdown";

/** Answers from a preview as a good static host would, and gives a page's copy to a client that prefers Markdown. */
export async function answerFrom(preview: Preview, context: Context): Promise<Response> {
  const { files, basePath, brokenPages } = preview;
  if (!files) return context.html(failurePage("The build failed", preview.errors, preview), 500);
  const { pathname, search } = new URL(context.req.url);
  const whole = decodePath(pathname);
  if (basePath && (whole === "/" || whole === basePath)) return context.redirect(encodeURI(`${basePath}/`));
  const path = whole.startsWith(`${basePath}/`) ? whole.slice(basePath.length) : "";

  const isPage = path.endsWith("/");
  const lacksSlash = path !== "" && !isPage && (files.has(`${path}/index.html`) || brokenPages.has(`${path}/`));
  if (lacksSlash) return context.redirect(`${pathname}/${search}`);
  const ownProblems = brokenPages.get(path);
  if (ownProblems) {
    // The cause of a broken layout or data file is among the other errors.
    const causes = ownProblems.some(({ code }) => code === "broken_dependency") ? preview.errors : [];
    return context.html(failurePage("This page is broken", [...ownProblems, ...causes], preview), 500);
  }
  const wanted = accepts(context, { header: "Accept", supports: [MARKDOWN, "text/html"], default: "text/html" });
  if (isPage) context.header("vary", "accept");
  const found = isPage
    ? (wanted === MARKDOWN && files.get(copyPath(path))) || files.get(htmlPath(path))
    : files.get(path);
  const file = found ?? files.get("/404.html");
  if (!file) return context.notFound();
  if (file.path.endsWith(".html")) {
    const html = "text" in file ? file.text : await readFile(file.copyOf, "utf8");
    return context.html(withAdditions(html, preview), found ? 200 : 404);
  }
  if ("copyOf" in file)
    return (await serveStatic({ path: file.copyOf })(context, async () => {})) ?? context.notFound();
  const type = file.path.endsWith(".md") ? `${MARKDOWN}; charset=utf-8` : getMimeType(file.path);
  return context.body(file.text, 200, { "content-type": type ?? "text/plain; charset=utf-8" });
}
