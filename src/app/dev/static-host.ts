import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { serveStatic } from "@hono/node-server/serve-static";
import type { Context } from "hono";
import { accepts } from "hono/accepts";
import { getMimeType } from "hono/utils/mime";
import { copyPath, decodePath, htmlPath } from "../../format/paths.ts";
import type { Preview } from "../../publisher/incremental/preview.ts";
import type { WholeFile } from "../../publisher/site/output-file.ts";
import { failurePage, withAdditions } from "./page-additions.ts";

const MARKDOWN = "text/markdown";
const HTML_FILE = /\.html?$/i;

/** A page that is not in UTF-8 keeps its bytes, and names its own charset. */
async function answerWithPage(
  file: WholeFile,
  status: 200 | 404,
  preview: Preview,
  context: Context,
): Promise<Response> {
  const bytes = "text" in file ? Buffer.from(file.text) : await readFile(file.copyOf);
  if (isUtf8(bytes)) return context.html(withAdditions(bytes.toString(), preview), status);
  const page = Buffer.from(withAdditions(bytes.toString("latin1"), preview), "latin1");
  return context.body(page, status, { "content-type": "text/html" });
}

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
  // Some generators link to about.html as /about.
  const names = isPage ? [htmlPath(path), `${path}index.htm`] : [path, `${path}.html`];
  const stored = names.map((name) => files.get(name)).find(Boolean);
  const pageUrl = stored && HTML_FILE.test(stored.path) ? stored.path.replace(/(?<=\/)index\.html?$/, "") : undefined;
  if (pageUrl) context.header("vary", "accept");
  const found = (pageUrl && wanted === MARKDOWN && files.get(copyPath(pageUrl))) || stored;
  const file = found ?? files.get("/404.html");
  if (!file) return context.notFound();
  if (HTML_FILE.test(file.path)) return answerWithPage(file, found ? 200 : 404, preview, context);
  if (file.path.endsWith(".md")) {
    const text = "text" in file ? file.text : await readFile(file.copyOf, "utf8");
    return context.body(text, 200, { "content-type": `${MARKDOWN}; charset=utf-8` });
  }
  if ("copyOf" in file)
    return (await serveStatic({ path: file.copyOf })(context, async () => {})) ?? context.notFound();
  return context.body(file.text, 200, { "content-type": getMimeType(file.path) ?? "text/plain; charset=utf-8" });
}
