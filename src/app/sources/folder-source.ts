import { existsSync, readFileSync, realpathSync, statSync, unwatchFile, watchFile } from "node:fs";
import { join, sep } from "node:path";
import { LRUCache } from "lru-cache";
import { errorCode, Failure } from "../../core/problem.ts";
import { MAX_FILE_BYTES } from "../../format/limits.ts";
import { ACTIONS_PATH } from "../../format/paths.ts";
import {
  CACHE_SIZE,
  decodeFile,
  type FileSource,
  type SiteFile,
  type SiteFiles,
  tooLarge,
} from "../../reader/source.ts";

/** Brings a folder of published files up to date, and says where it is. */
export type Rebuild = () => Promise<{ readonly folder: string; readonly notes: readonly string[] }>;

async function adviceOnMissing(): Promise<string> {
  return "Give --dir the folder that `foyer build` wrote, run `foyer index` on a folder of HTML, or use --root for the sources.";
}

/** Reads a site's published files from a folder on this machine. */
export class FolderSource implements FileSource {
  readonly location: string;
  readonly #rebuild: Rebuild;
  readonly #actionsFile: string;
  readonly #cache = new LRUCache<string, { version: string; file: SiteFile }>({
    maxSize: CACHE_SIZE,
    sizeCalculation: ({ file }) => file.text.length + 200,
  });

  /** For a project, `rebuild` makes the folder and `actionsFile` is where its actions are declared. */
  constructor(location: string, project?: { readonly rebuild: Rebuild; readonly actionsFile: string }) {
    this.location = location;
    this.#rebuild = project?.rebuild ?? (async () => ({ folder: location, notes: [] }));
    this.#actionsFile = project?.actionsFile ?? join(location, ACTIONS_PATH);
  }

  async use<T>(answer: (files: SiteFiles) => Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      const { folder, notes } = await this.#rebuild();
      const read = async (path: string): Promise<SiteFile | undefined> => this.#read(folder, path);
      const result = answer({ notes, adviceOnMissing, read, readAfresh: read, readOnHost: read });
      await Promise.allSettled([result]);
      // A newer build by another server may have replaced the folder during the answer.
      if (attempt === 3 || existsSync(folder)) return result;
    }
  }

  watchActions(listener: () => void): () => void {
    watchFile(this.#actionsFile, { interval: 500, persistent: false }, listener);
    return () => unwatchFile(this.#actionsFile, listener);
  }

  async close(): Promise<void> {
    this.#cache.clear();
  }

  /** Reads synchronously, because round trips through the thread pool would take longer than a search. */
  #read(folder: string, path: string): SiteFile | undefined {
    try {
      const root = realpathSync.native(folder);
      const real = realpathSync.native(join(folder, path));
      if (!real.startsWith(root.endsWith(sep) ? root : root + sep)) {
        throw new Failure({
          code: "outside_site",
          message: `${path} leads out of the site's folder.`,
          hint: "It is not read.",
        });
      }
      const stats = statSync(real);
      if (!stats.isFile()) return undefined;
      if (stats.size > MAX_FILE_BYTES) throw tooLarge(path);
      const version = `${real} ${stats.ino} ${stats.size} ${stats.ctimeMs}`;
      const cached = this.#cache.get(path);
      if (cached?.version === version) return cached.file;
      const fresh = decodeFile(readFileSync(real), path);
      const file = cached?.file.text === fresh.text ? cached.file : fresh;
      this.#cache.set(path, { version, file });
      return file;
    } catch (error) {
      if (["ENOENT", "ENOTDIR", "ENAMETOOLONG"].includes(errorCode(error) ?? "")) return undefined;
      throw error;
    }
  }
}
