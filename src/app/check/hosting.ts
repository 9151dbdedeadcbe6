import { ACTIONS_PATH, CONTENT_PATH, INDEX_PATH, LLMS_PATH, SEARCH_PATH } from "../../format/paths.ts";
import type { Deployment } from "./deployment.ts";

const NO_SUCH_FILE = "/no-such-page-for-foyer-check.md";
const LONG_CACHE_SECONDS = 3600;

function cachedSeconds(cacheControl = ""): number {
  if (/no-cache|no-store|private/i.test(cacheControl)) return 0;
  // s-maxage is ignored, because hosts set it on a cache that they clear at each deploy.
  return Number(/\bmax-age=(\d+)/i.exec(cacheControl)?.[1] ?? 0);
}

/** Checks how the host answers for a missing file, and how long it lets changing files be cached. */
export async function checkHosting(site: Deployment): Promise<void> {
  const { fault } = await site.read(NO_SUCH_FILE);
  if (fault === undefined || fault === "fallback_page" || fault === "redirect") {
    site.faults.warn({
      code: "no_404",
      message: `The host answers for a missing file with ${fault === "redirect" ? "a redirect" : "a fallback page"}, which agents may take for content.`,
      hint: "Have it answer 404, at least for .md, .txt and .json files.",
    });
  }
  await site.forEach([CONTENT_PATH, INDEX_PATH, SEARCH_PATH, ACTIONS_PATH, LLMS_PATH], async (path) => {
    const answer = await site.get(path, 1);
    const seconds = answer?.status === 200 ? cachedSeconds(answer.headers["cache-control"]) : 0;
    if (seconds > LONG_CACHE_SECONDS) site.faults.add("long_cache", path, `max-age=${seconds}`);
  });
}
