import type { Json } from "../../core/json.ts";
import { suggest } from "../../core/suggest.ts";
import { TARGET_NAMES, type TargetName } from "../../format/targets.ts";
import type { ConfigChecker } from "./checker.ts";
import { cloudflareSection, headersSection, plainHostSection } from "./schema.ts";

export interface HostOptions {
  readonly targets: readonly TargetName[];
  readonly headers: { readonly emit: boolean; readonly hsts: boolean };
  readonly cloudflareProject?: string;
}

/** Mira writes files for these too. */
const OTHER_HOSTS = ["github", "firebase", "render", "azure", "docker", "deno", "s3", "amplify"];

/** Reads `hosts` and `headers`. A `target` from the command line takes the place of the hosts that the config names. */
export function readHosts(
  check: ConfigChecker,
  top: ReadonlyMap<string, Json>,
  target: TargetName | undefined,
): HostOptions {
  const named = new Map(check.members(["hosts"], top.get("hosts")));
  for (const [name, value] of named) {
    const path = ["hosts", name];
    if (OTHER_HOSTS.includes(name)) {
      check.warn(
        "unsupported",
        path,
        "is a host for which Foyer writes no files.",
        "The site works there as static files, with no /mcp.",
      );
    } else if (name === "netlify" || name === "vercel") {
      check.section(path, value, plainHostSection);
    } else if (name !== "cloudflare") {
      check.warn("unsupported", path, "is not a known host.", suggest(name, [...TARGET_NAMES, ...OTHER_HOSTS]));
    }
  }
  const targets = target ? [target] : TARGET_NAMES.filter((name) => named.has(name));
  if (targets.length === 0 && top.has("headers"))
    check.warn("unsupported", ["headers"], "has no effect without a host.", "Name one with --target, or in hosts.");
  const { emit = true, hsts = true } = check.section(["headers"], top.get("headers"), headersSection);
  const { project } = check.section(["hosts", "cloudflare"], named.get("cloudflare"), cloudflareSection);
  return { targets, headers: { emit, hsts }, cloudflareProject: project };
}
