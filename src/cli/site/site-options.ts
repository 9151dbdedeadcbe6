import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import type { SiteLocation } from "../../app/open-site.ts";
import { CONFIG_FILE } from "../../format/paths.ts";

export interface SiteFlags {
  readonly root?: string;
  readonly dir?: string;
  readonly url?: string;
}

export function withSiteOptions(command: Command): Command {
  return command
    .addOption(
      new Option("--root <project>", "a project or a folder of Markdown, rebuilt as you edit").conflicts([
        "dir",
        "url",
      ]),
    )
    .addOption(new Option("--dir <folder>", "a built folder").conflicts("url"))
    .option("--url <site>", "a deployed site");
}

export function locationOf({ root, dir, url }: SiteFlags, command: Command): SiteLocation {
  if (root) return { root };
  if (dir) return { dir };
  if (url) return { url };
  return command.error("error: name the site with --root <project>, --dir <folder> or --url <site>");
}

/**
 * Defaults to the working folder, but only if it has a config: clients start servers anywhere, and --root is trusted.
 */
export function locationOrProject(flags: SiteFlags, command: Command): SiteLocation {
  const namesNoSite = (flags.root ?? flags.dir ?? flags.url) === undefined;
  return namesNoSite && existsSync(CONFIG_FILE) ? { root: "." } : locationOf(flags, command);
}
