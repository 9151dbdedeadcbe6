import { readFileSync } from "node:fs";
import { packageFile } from "../../../core/package-file.ts";
import type { TargetName } from "../../../format/targets.ts";
import type { HostOptions } from "../../config/hosts.ts";
import type { Redirect } from "../../config/load.ts";
import type { Findings } from "../../site/findings.ts";

/** A finished site on disk, which is about to be deployed. */
export interface Deploy {
  /** The project's folder, where hosts look for their own files. */
  readonly root: string;
  /** The folder that holds the site. */
  readonly out: string;
  /** The site's files, by their paths from `out`, each with its size in bytes. */
  readonly files: ReadonlyMap<string, number>;
  readonly siteUrl: string | null;
  /** The path under which it is served, decoded: "" or "/docs". */
  readonly basePath: string;
  readonly redirects: readonly Redirect[];
  readonly options: HostOptions;
  readonly findings: Findings;
}

/** What a deploy may hold, with the plan that the figures are for. */
export interface HostLimits {
  readonly plan: string;
  readonly files: number;
  readonly fileBytes?: number;
  readonly totalBytes?: number;
  readonly redirects?: number;
  /** Matches the files that are uploaded twice. */
  readonly copiesAgain?: RegExp;
}

/** A static host that can run the handler. */
export interface Host {
  readonly limits?: HostLimits;
  /** Writes the function, and the host's own files. */
  write(deploy: Deploy): void | Promise<void>;
}

/** The handler for one host, as one file with no imports. */
export function functionSource(target: TargetName, basePath: string): string {
  const bundle = readFileSync(packageFile(`assets/function-${target}.js`), "utf8");
  return `const SITE_BASE_PATH = ${JSON.stringify(basePath)};\n${bundle}`;
}
