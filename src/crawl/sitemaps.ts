import { Parser } from "htmlparser2";
import { Failure } from "../core/problem.ts";
import { MAX_FILE_BYTES } from "../format/limits.ts";
import { decompress } from "../net/decompress.ts";
import type { Area } from "./area.ts";
import type { Visitor } from "./visitor.ts";

const MAX_SITEMAPS = 20;

function locationsIn(xml: string): { isIndex: boolean; locations: string[] } {
  const locations: string[] = [];
  let isIndex = false;
  let text = "";
  const parser = new Parser(
    {
      onopentagname: (name) => {
        isIndex ||= name === "sitemapindex";
        text = "";
      },
      ontext: (piece) => {
        text += piece;
      },
      onclosetag: (name, isImplied) => {
        // A sitemap that was cut at the limit ends in half an address.
        if (name === "loc" && !isImplied) locations.push(text.trim());
      },
    },
    { xmlMode: true },
  );
  parser.end(xml);
  return { isIndex, locations };
}

async function readSitemap(url: URL, visitor: Visitor): Promise<string> {
  try {
    const { answer } = await visitor.visit(url, { mayLeaveArea: true });
    if (answer.status !== 200) return "";
    const bytes = Buffer.from(answer.body);
    const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
    return (await decompress(bytes, isGzip ? "gzip" : undefined, MAX_FILE_BYTES)).body.toString();
  } catch (error) {
    if (error instanceof Failure) return "";
    throw error;
  }
}

/** Lists the site's pages that its sitemaps name. It reads no further sitemap once it has `wanted` of them. */
export async function pagesInSitemaps(area: Area, visitor: Visitor, wanted: number): Promise<URL[]> {
  const named = (await visitor.robots()).getSitemaps().flatMap((address) => area.resolve(address, area.origin) ?? []);
  const sitemaps = new Set(named.length > 0 ? named.map(({ href }) => href) : [`${area.address}/sitemap.xml`]);
  const pages: URL[] = [];
  // The set grows while it is read, as indexes name further sitemaps.
  for (const sitemap of sitemaps) {
    if (pages.length >= wanted) break;
    const { isIndex, locations } = locationsIn(await readSitemap(new URL(sitemap), visitor));
    for (const location of locations) {
      const url = area.resolve(location, sitemap);
      if (url && isIndex && sitemaps.size < MAX_SITEMAPS) sitemaps.add(url.href);
      if (url && !isIndex && area.holds(url)) pages.push(url);
    }
  }
  return pages;
}
