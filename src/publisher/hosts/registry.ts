import { statSync } from "node:fs";
import type { Problem } from "../../core/problem.ts";
import { basePathOf } from "../../format/paths.ts";
import type { TargetName } from "../../format/targets.ts";
import type { Config } from "../config/load.ts";
import { ProjectFiles } from "../input/files.ts";
import { Findings } from "../site/findings.ts";
import { cloudflare } from "./cloudflare.ts";
import type { Deploy, Host, HostLimits } from "./common/host.ts";
import { netlify } from "./netlify.ts";
import { vercel } from "./vercel.ts";

/** Cloudflare comes after Netlify, since they share `_redirects` and both accept Cloudflare's. */
const HOSTS: Readonly<Record<TargetName, Host>> = { netlify, cloudflare, vercel };
const FOR_HOSTS = /^(?:_worker\.js|_headers|_redirects)$/;

/** The largest file that all of these hosts take. */
export function maxFileBytesOf(targets: readonly TargetName[]): number {
  return Math.min(...targets.map((name) => HOSTS[name].limits?.fileBytes ?? Infinity));
}

function megabytes(bytes: number): string {
  return `${Math.ceil(bytes / 2 ** 20)} MiB`;
}

function warnOfLimits({ files, redirects, findings }: Deploy, limits: HostLimits): void {
  const warn = (message: string, hint: string, file?: string): void =>
    findings.warn({ code: "host_limit", file, message, hint });
  const { plan, fileBytes = Infinity, totalBytes = Infinity, copiesAgain } = limits;
  const uploads = [...files, ...[...files].filter(([file]) => copiesAgain?.test(file))];
  const fewerFiles =
    "Use a larger plan, or leave pages out. Each page is two files, and about one more in the search index.";
  if (uploads.length > limits.files)
    warn(`The deploy has ${uploads.length} files, and ${plan} takes ${limits.files}.`, fewerFiles);
  for (const [file, bytes] of files) {
    if (bytes > fileBytes)
      warn(
        `This is ${megabytes(bytes)}, and ${plan} takes ${megabytes(fileBytes)} in a file.`,
        "Serve it from elsewhere.",
        file,
      );
  }
  const total = uploads.reduce((sum, [, bytes]) => sum + bytes, 0);
  if (total > totalBytes)
    warn(
      `The deploy is ${megabytes(total)}, and ${plan} takes ${megabytes(totalBytes)}.`,
      "Use a larger plan, or set foyer.llms_full to false.",
    );
  if (redirects.length > (limits.redirects ?? Infinity))
    warn(
      `The site has ${redirects.length} redirects, and the host takes ${limits.redirects}.`,
      "The others still work, by a page that refreshes.",
    );
}

function sizesIn(out: string): Map<string, number> {
  const folder = new ProjectFiles(out);
  const skip = (name: string, path: string): boolean =>
    (name.startsWith(".") && name !== ".well-known") || name === "node_modules" || FOR_HOSTS.test(path);
  return new Map(
    folder.walk("", { skip, onProblem: () => {} }).map((file) => [file, statSync(folder.absolute(file)).size]),
  );
}

/** Makes a finished site ready for each host that the config or `--target` names, and returns the warnings. */
export async function prepareHosts(
  folders: Pick<Deploy, "root" | "out">,
  siteUrl: string | null,
  { hosts: options, redirects }: Config,
): Promise<readonly Problem[]> {
  if (options.targets.length === 0) return [];
  const findings = new Findings();
  const deploy = {
    ...folders,
    files: sizesIn(folders.out),
    siteUrl,
    basePath: basePathOf(siteUrl),
    redirects,
    options,
    findings,
  };
  for (const [name, host] of Object.entries(HOSTS)) {
    if (!options.targets.includes(name as TargetName)) continue;
    await host.write(deploy);
    if (host.limits) warnOfLimits(deploy, host.limits);
  }
  return findings.warnings;
}
