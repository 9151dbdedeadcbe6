import type { Config } from "../../config/load.ts";
import type { OptionalKey } from "../../config/optional-keys.ts";
import type { VisitorSite } from "../../emit/common/emitter.ts";
import type { Findings } from "../../site/findings.ts";
import type { Output } from "../../site/output-file.ts";
import type { Site } from "../../site/site.ts";
import type { ThreadPool } from "../../threads/pool.ts";

/** Loads a site from one kind of input, such as a project's folder. */
export interface Source<Input, Loaded extends LoadedSite = LoadedSite> {
  /** The command that reads this source, as warnings name it. */
  readonly command: string;
  /** The optional config keys that it uses. Any other that the config sets gets a warning. */
  readonly configKeys: readonly OptionalKey[];
  load(input: Input, context: LoadContext): Promise<Loaded>;
}

export interface LoadContext {
  readonly config: Config;
  readonly findings: Findings;
  readonly threads: ThreadPool;
  /** A preview includes drafts, each as a noindex page. */
  readonly includeDrafts: boolean;
  /** Takes each page's HTML as it is rendered, so that it need not be kept. Absent if no HTML is wanted. */
  readonly htmlOutput?: Output;
}

export interface LoadedSite {
  readonly site: Site;
  readonly visitors: VisitorSite;
  /** Each page's URL and the file that it came from, for the report. */
  readonly pages: readonly { readonly url: string; readonly source: string }[];
}
