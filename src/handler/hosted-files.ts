import { Failure } from "../core/problem.ts";
import { MAX_FILE_BYTES } from "../format/limits.ts";
import { linkTo } from "../format/paths.ts";
import { FileCache } from "../reader/files/file-cache.ts";
import { isFallbackPage } from "../reader/files/web-source.ts";
import { decodeFile, type FileSource, type SiteFile, tooLarge } from "../reader/source.ts";

/** Answers a request from the site's static files, as its host would without the handler. */
export type StaticHost = (request: Request) => Response | Promise<Response>;

/** In characters. Each is also held parsed, and the whole must fit a worker's 128 MB. */
const CACHE_SIZE = 6_000_000;

async function adviceOnMissing(): Promise<string> {
  return "Its owner must deploy the whole output of `foyer build` or `foyer index`.";
}

/** Returns a file's text. There is none if the host lacks it, whether it says so by a status or with a page. */
async function fetchFile(url: URL, host: StaticHost): Promise<SiteFile | undefined> {
  const response = await host(new Request(url, { redirect: "manual" }));
  if (response.status !== 200) await response.body?.cancel();
  if (response.status >= 500 || response.status === 429) {
    throw new Failure({
      code: "host_error",
      message: `${url.pathname} answered HTTP ${response.status}.`,
      hint: "Try again later.",
    });
  }
  if (response.status !== 200) return undefined;
  const body = new Uint8Array(await response.arrayBuffer());
  if (body.length > MAX_FILE_BYTES) throw tooLarge(url.pathname);
  const headers = { "content-type": response.headers.get("content-type") ?? undefined };
  return isFallbackPage({ headers, body }) ? undefined : decodeFile(body, url.pathname);
}

/** Reads one site's published files from its own host. Its cache only saves time, so no request depends on another. */
export class HostedFiles {
  readonly #cache = new FileCache(CACHE_SIZE);

  /** The source for one request. `root` is the site's address as that request has it, with no final slash. */
  sourceFor(root: string, host: StaticHost): FileSource {
    // A worker may not wait for a fetch that another request began, so these are not shared.
    const fetches = new Map<string, Promise<SiteFile | undefined>>();
    const readAfresh = (path: string): Promise<SiteFile | undefined> => {
      const fetching = fetchFile(new URL(root + linkTo(path)), host).then((file) => this.#cache.store(path, { file }));
      fetches.set(path, fetching);
      return fetching;
    };
    const read = async (path: string): Promise<SiteFile | undefined> => {
      const fresh = this.#cache.fresh(path);
      return fresh ? fresh.file : (fetches.get(path) ?? readAfresh(path));
    };
    const readOnHost = (path: string): Promise<SiteFile | undefined> => fetchFile(new URL(linkTo(path), root), host);
    return {
      location: root,
      use: (answer) => answer({ notes: [], adviceOnMissing, read, readAfresh, readOnHost }),
      watchActions: () => () => {},
      close: async () => {},
    };
  }
}
