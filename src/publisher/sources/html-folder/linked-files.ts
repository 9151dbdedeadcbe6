import type { Conversion, ConversionContext } from "../../convert/common/converter.ts";
import { sitePathOf } from "../../convert/common/linked.ts";
import { htmlConverter } from "../../convert/html/converter.ts";
import { MAY_HAVE_VIEWER } from "../../convert/openapi/viewers.ts";
import { asBuffer } from "../../input/text.ts";
import type { SiteInfo } from "../../site/site.ts";
import { addViewers, prepareViewers } from "../common/api-viewers.ts";
import type { LinkedDocuments } from "../common/linked-documents.ts";
import type { PageCollector } from "./page-collector.ts";

/** Converts an HTML page, and publishes the documents that it links to or embeds if it becomes a page. */
export async function convertWithLinkedFiles(
  bytes: Uint8Array,
  file: string,
  url: string,
  context: ConversionContext,
  linked: LinkedDocuments,
): Promise<Conversion> {
  const parsed = htmlConverter.parse(bytes, file);
  const { document, head } = parsed;
  const from = (head.base && sitePathOf(head.base, url, linked.siteUrl)) || url;
  const mayHaveViewer = !head.noindex && MAY_HAVE_VIEWER.test(asBuffer(bytes).toString("latin1"));
  const viewers = mayHaveViewer ? await prepareViewers(document, from, linked) : [];
  const conversion = htmlConverter.convert(parsed, url, context);
  if (conversion.kind !== "redirect") await linked.follow(conversion.links ?? [], from);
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
