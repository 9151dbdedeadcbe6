import type { Conversion, ConversionContext } from "../../convert/common/converter.ts";
import { sitePathOf } from "../../convert/common/linked.ts";
import { htmlConverter } from "../../convert/html/converter.ts";
import type { SiteInfo } from "../../site/site.ts";
import { outputOf } from "../../threads/task.ts";
import { addViewers, prepareViewers } from "../common/api-viewers.ts";
import type { LinkedDocuments } from "../common/linked-documents.ts";
import type { PageCollector } from "./page-collector.ts";
import type { ConvertedDocument, DocumentInput } from "./task.ts";

/** The path from which a page's links are resolved. */
function startOfLinks(url: string, base: string | undefined, { siteUrl }: LinkedDocuments): string {
  return (base && sitePathOf(base, url, siteUrl)) || url;
}

/** Publishes the documents that a converted page links to. */
export async function followLinks(
  { conversion, base }: ConvertedDocument,
  url: string,
  linked: LinkedDocuments,
): Promise<void> {
  if (conversion.kind !== "redirect") await linked.follow(conversion.links ?? [], startOfLinks(url, base, linked));
}

/** Converts an HTML page, and publishes the documents that it links to, or that its API viewers show. */
export async function convertWithViewers(
  { bytes, file, url, explains }: DocumentInput,
  context: ConversionContext,
  linked: LinkedDocuments,
): Promise<Conversion> {
  const parsed = htmlConverter.parse(outputOf(bytes), file);
  const { document, head } = parsed;
  const viewers = head.noindex ? [] : await prepareViewers(document, startOfLinks(url, head.base, linked), linked);
  const conversion = htmlConverter.convert(parsed, url, { ...context, explains });
  await followLinks({ conversion, base: head.base }, url, linked);
  if (conversion.kind !== "page") return conversion;
  const { page, losses } = await addViewers(conversion.page, document, viewers, linked);
  return { ...conversion, page, losses: [...conversion.losses, ...losses] };
}

export function collectLinkedDocuments(linked: LinkedDocuments, collector: PageCollector, site: SiteInfo): void {
  for (const { file, page, losses } of linked.documents) {
    if (page) collector.add(file, page.url, { kind: "page", page, losses, media: [], warnings: [], jsonLd: [] }, site);
    else collector.lose(file, losses.join(" "));
  }
}
