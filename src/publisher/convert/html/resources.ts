import { posix } from "node:path";
import { basePathOf, decodePath } from "../../../format/paths.ts";
import type { ResolveUrl } from "../../html-to-markdown/inline.ts";
import type { PageResources } from "../../html-to-markdown/normalize.ts";
import type { SiteInfo } from "../../site/site.ts";
import type { SiteResources } from "../common/converter.ts";

/** Lets one page find the site's stylesheets and scripts by the addresses that it gives for them. */
export function pageResources(
  { stylesheets, scripts }: SiteResources,
  resolve: ResolveUrl,
  site: SiteInfo,
): PageResources {
  const base = basePathOf(site.url);
  const pathOf = (address: string, from?: string): string => {
    const isBesideSheet = from !== undefined && !/^(?:[a-z]+:|\/)/i.test(address);
    const resolved = isBesideSheet ? posix.join(base, posix.dirname(from), address) : resolve(address);
    const path = decodePath(resolved.replace(/[?#].*/, ""));
    return path.startsWith(`${base}/`) ? path.slice(base.length) : path;
  };
  return {
    findStylesheet: (written, from) => {
      const address = pathOf(written, from);
      const sheet = stylesheets.get(address);
      return sheet && { address, sheet };
    },
    selectorsOfScript: (address) => scripts.get(pathOf(address)) ?? [],
  };
}
