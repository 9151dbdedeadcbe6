import type { Element, ParentNode } from "domhandler";
import { mention } from "../../../core/text.ts";
import { basePathOf, linkTo } from "../../../format/paths.ts";
import { sitePathOf } from "../../convert/common/linked.ts";
import { openApiConverter } from "../../convert/openapi/converter.ts";
import { findViewers, type ViewedDocument } from "../../convert/openapi/viewers.ts";
import { descendants, isInside, replaceElement } from "../../html/tree.ts";
import { escapeInline, linkTarget } from "../../markdown/syntax.ts";
import type { Page } from "../../site/site.ts";
import type { LinkedDocuments } from "./linked-documents.ts";

/** What a viewer's document adds to the page that shows it. */
interface Shown {
  /** Set if the document is a file, which gets a page of its own. */
  readonly path?: string;
  readonly title?: string;
  readonly markdown?: string;
  readonly losses: readonly string[];
}

export interface PreparedViewer {
  readonly mount: Element;
  readonly shown: readonly Shown[];
}

/** A script that holds a whole document can be this large. */
const MAX_SCRIPT_BYTES = 8 * 1024 * 1024;
const UNKNOWN_DOCUMENT = "It has an API viewer whose document only a script can find, so that is not in the copy.";

async function show(document: ViewedDocument, from: string, linked: LinkedDocuments): Promise<Shown> {
  const lose = (name: string, reason: string): Shown => ({ losses: [`Its API viewer shows ${name}. ${reason}`] });
  if ("text" in document) {
    const conversion = await linked.convertEmbedded(document.text, from, openApiConverter);
    if (conversion.kind === "lost") return lose("a document that cannot be read", conversion.reason);
    if (conversion.kind !== "page") return lose("a document that cannot be read", "It is not OpenAPI 2 or 3.");
    const { title, markdown } = conversion.page;
    return { title, markdown: markdown.replace(/^.*\n*/, ""), losses: conversion.losses };
  }
  const name = mention(document.address);
  const path = sitePathOf(document.address, from, linked.siteUrl);
  if (!path) return lose(name, "That is outside the site, so it is not read.");
  const conversion = await linked.convert(path, openApiConverter);
  if (!conversion) return lose(name, "The site has no such file, or keeps it from agents.");
  if (conversion.kind === "other_format") return lose(name, "That is not OpenAPI 2 or 3.");
  // A broken file is reported by its own name, once it is published.
  if (conversion.kind === "lost") return { path, losses: [] };
  const { title } = conversion.page;
  const link = `[${escapeInline(title)}](${linkTarget(linkTo(basePathOf(linked.siteUrl) + path))})`;
  return { path, title, markdown: `The operations are in ${link}.`, losses: [] };
}

/**
 * Converts the documents of a page's API viewers, before the page itself is converted. Each viewer's element gets its
 * document's title, as it would from the script, so that the page is not taken for an empty one.
 */
export async function prepareViewers(
  root: ParentNode,
  from: string,
  linked: LinkedDocuments,
): Promise<PreparedViewer[]> {
  const readText = (address: string): string | undefined => {
    const path = sitePathOf(address, from, linked.siteUrl);
    const bytes = path && linked.read(path, MAX_SCRIPT_BYTES);
    return bytes ? new TextDecoder().decode(bytes) : undefined;
  };
  const prepared: PreparedViewer[] = [];
  for (const { mount, documents } of await findViewers(descendants(root), readText)) {
    const shown: Shown[] = documents.length === 0 ? [{ losses: [UNKNOWN_DOCUMENT] }] : [];
    for (const document of documents) shown.push(await show(document, from, linked));
    const titles = shown.flatMap(({ title }) => title ?? []).join(", ");
    const { src: _, ...attributes } = mount.attribs;
    if (titles) replaceElement(mount, "div", titles, attributes);
    prepared.push({ mount, shown });
  }
  return prepared;
}

/** Publishes the documents of the viewers that are still in the converted page, and so not hidden or left out. */
export async function addViewers(
  page: Page,
  root: ParentNode,
  viewers: readonly PreparedViewer[],
  linked: LinkedDocuments,
): Promise<{ page: Page; losses: string[] }> {
  const shown = viewers.filter(({ mount }) => isInside(mount, root)).flatMap((viewer) => viewer.shown);
  for (const { path } of shown) if (path) await linked.publish(path, openApiConverter);
  const added = new Set(shown.flatMap(({ markdown }) => markdown || []));
  return {
    page: added.size > 0 ? { ...page, markdown: [page.markdown, ...added].join("\n\n") } : page,
    losses: shown.flatMap(({ losses }) => losses),
  };
}
