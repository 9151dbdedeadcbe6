import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import type { SiteLocation } from "../../app/site-location.ts";
import { CONFIG_FILE } from "../../format/paths.ts";
import { addHeader, HEADER_FLAGS, resolveHeaders, type TypedHeader } from "../base/headers.ts";
import { wholeNumber } from "../base/values.ts";

/** One `--root`, `--dir` or `--url`, with the `--header` flags that follow it. */
export interface TypedSite {
  readonly kind: "root" | "dir" | "url";
  readonly place: string;
  readonly headers: readonly TypedHeader[];
}

export const DEFAULT_MAX_PAGES = 1000;

export function maxPagesOption(): Option {
  return new Option("--max-pages <count>", "the most pages to crawl on a site with no agent files")
    .argParser(wholeNumber(1, 1_000_000))
    .default(DEFAULT_MAX_PAGES);
}

function sitesSoFar(command: Command): readonly TypedSite[] {
  return command.getOptionValue("sites") ?? [];
}

/** Adds the flags that name sites. They are gathered in one list, since their order says whose a header is. */
export function withSiteOptions(command: Command): Command {
  for (const kind of ["root", "dir", "url"] as const) {
    command.on(`option:${kind}`, (place: string) => {
      if (place === "") command.error(`error: --${kind} is empty, so it does not name the site`);
      command.setOptionValue("sites", [...sitesSoFar(command), { kind, place, headers: [] }]);
    });
  }
  command.on("option:header", (text: string) => {
    const sites = sitesSoFar(command);
    const last = sites.at(-1);
    if (last?.kind !== "url") command.error("error: put each --header right after the --url that it is for");
    command.setOptionValue("sites", sites.with(-1, { ...last, headers: addHeader(last.headers, text, command) }));
  });
  return command
    .option("--root <project>", "a project or a folder of Markdown, rebuilt as you edit; may be repeated")
    .option("--dir <folder>", "a built folder; may be repeated")
    .option("--url <site>", "a deployed site; may be repeated")
    .option(HEADER_FLAGS, `sent only to the --url before it, with \${NAME} read from the environment`)
    .addOption(maxPagesOption());
}

export function typedSitesOf(command: Command): readonly TypedSite[] {
  const sites = sitesSoFar(command);
  if (sites.length === 0) command.error("error: name the site with --root <project>, --dir <folder> or --url <site>");
  return sites;
}

/** A site's location, without its headers. */
export function placeOf({ kind, place }: TypedSite): SiteLocation {
  if (kind === "url") return { url: place };
  return kind === "dir" ? { dir: place } : { root: place };
}

export function locationsOf(command: Command): SiteLocation[] {
  return typedSitesOf(command).map((site) =>
    site.kind === "url" ? { url: site.place, headers: resolveHeaders(site.headers, command) } : placeOf(site),
  );
}

/**
 * Defaults to the working folder, but only if it has a config: clients start servers anywhere, and --root is trusted.
 */
export function locationsOrProject(command: Command): SiteLocation[] {
  return sitesSoFar(command).length === 0 && existsSync(CONFIG_FILE) ? [{ root: "." }] : locationsOf(command);
}
