import type { Problem } from "../../core/problem.ts";
import type { AssetUse } from "../site/assets.ts";
import type { LinkUse } from "./broken-links.ts";

/** What rendering one file found. Its links and assets count only if the page is published. */
export interface RenderLog {
  readonly links: LinkUse[];
  readonly assets: AssetUse[];
  /** The ids that links may point to. */
  readonly ids: Set<string>;
  readonly errors: Problem[];
  readonly warnings: Problem[];
  /** Whether a `<meta name="robots">` forbids indexing. */
  noindex: boolean;
  /** Where a `<meta http-equiv="refresh">` sends the visitor. */
  refreshTo?: string;
  hasSearch: boolean;
}

export function emptyRenderLog(): RenderLog {
  return { links: [], assets: [], ids: new Set(), errors: [], warnings: [], noindex: false, hasSearch: false };
}
