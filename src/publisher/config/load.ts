import type * as z from "zod";
import { isLocalAddress } from "../../core/addresses.ts";
import { readFields } from "../../core/fields/declare.ts";
import type { Field } from "../../core/fields/types.ts";
import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { Failure, type SourceLocation } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import { type Action, readAction } from "../../format/action.ts";
import { MAX_ACTIONS } from "../../format/limits.ts";
import { basePathOf, CONFIG_FILE, decodePath, htmlPath, isSitePath, publicUrl } from "../../format/paths.ts";
import type { TargetName } from "../../format/targets.ts";
import type { ProjectFiles } from "../input/files.ts";
import { parseJson } from "../input/json.ts";
import type { Findings } from "../site/findings.ts";
import type { Site } from "../site/site.ts";
import { type Appearance, readAppearance } from "./appearance.ts";
import { ConfigChecker } from "./checker.ts";
import { type EntriesOf, withCollectionChoices } from "./collection-choices.ts";
import { readGuestPages } from "./guest-pages.ts";
import { type HostOptions, readHosts } from "./hosts.ts";
import {
  actionSection,
  agentsSection,
  collectionSection,
  configFile,
  foyerSection,
  indexSection,
  searchSection,
  siteSection,
} from "./schema.ts";

export interface CollectionSchema {
  readonly fields: readonly Field[];
  readonly strict: boolean;
  readonly location: SourceLocation;
}

export interface Redirect {
  readonly from: string;
  readonly to: string;
  readonly location: SourceLocation;
}

export interface IndexOptions {
  readonly content?: string;
  readonly drop: readonly string[];
  readonly exclude: readonly string[];
}

export interface Config {
  readonly index: IndexOptions;
  readonly hosts: HostOptions;
  readonly hasLlmsFull: boolean;
  readonly search: z.output<typeof searchSection>;
  /** The files in data/ that `foyer.data` names, as paths from the config's folder. */
  readonly dataFiles: readonly string[];
  readonly site: z.output<typeof siteSection>;
  readonly appearance: Appearance;
  readonly crawlers: Omit<z.output<typeof agentsSection>, "twins" | "content">;
  readonly agents: Site["agents"];
  readonly collections: ReadonlyMap<string, CollectionSchema>;
  readonly actions: readonly Action[];
  readonly redirects: readonly Redirect[];
  /** The location of each key that the config sets, down to the second level, such as `site.title`. */
  readonly keyLocations: readonly SourceLocation[];
}

function readCollection(check: ConfigChecker, name: string, value: Json): CollectionSchema {
  const path = ["collections", name];
  const { fields: declared = {}, strict = true, source } = check.section(path, value, collectionSection);
  if (source !== undefined) {
    check.refuse(
      [...path, "source"],
      "names a remote source, which Foyer does not fetch.",
      `Save the entries in content/${name}/.`,
    );
  }
  const { fields, faults } = readFields(declared);
  for (const fault of faults) check.refuse([...path, "fields", ...fault.path], fault.message, fault.hint);
  // Entries would otherwise be blamed for using a field whose declaration is at fault.
  return { fields, strict: strict && faults.length === 0, location: check.location(path) };
}

function readActions(
  check: ConfigChecker,
  value: Json | undefined,
  site: Config["site"],
  entriesOf: EntriesOf,
): Action[] {
  const { url: siteUrl, time_zone } = site;
  const members = check.members(["actions"], value);
  if (members.length > MAX_ACTIONS)
    check.refuse(["actions"], `has over ${MAX_ACTIONS} actions.`, "Clients cannot list so many.");
  return members.flatMap(([name, declared]) => {
    const path = ["actions", name];
    const {
      description,
      endpoint,
      input = {},
      confirm = true,
      ...options
    } = check.section(path, declared, actionSection);
    const action = readAction(name, {
      description: description ?? "",
      endpoint: endpoint ?? "",
      input: withCollectionChoices(check, [...path, "input"], input, entriesOf),
      confirm,
      ...options,
      time_zone: options.time_zone ?? time_zone,
    });
    if (Array.isArray(action)) {
      const reported = [description === undefined && "description", endpoint === undefined && "endpoint"];
      for (const fault of action.filter((found) => !reported.includes(found.path[0] ?? ""))) {
        check.refuse([...path, ...fault.path], fault.message, fault.hint);
      }
      return [];
    }
    if (siteUrl && !isLocalAddress(siteUrl) && isLocalAddress(action.endpoint)) {
      const message = "is a local address, so readers of the deployed site will refuse this action.";
      check.warn(
        "local_endpoint",
        [...path, "endpoint"],
        message,
        "Give it a public https:// address before you deploy.",
      );
    }
    return [{ ...action, guest_pages: readGuestPages(check, action, options, site) }];
  });
}

/** Returns the HTML file that a redirect leads to, or nothing if it leads off the site. */
function fileOfTarget(target: Json | undefined, siteUrl = "https://site.invalid"): string | undefined {
  if (typeof target !== "string") return undefined;
  const url = URL.parse(target.startsWith("/") ? publicUrl(siteUrl, "") + target : target);
  if (url?.host !== new URL(siteUrl).host) return undefined;
  const path = decodePath(url.pathname);
  const base = basePathOf(siteUrl);
  return `${path}/`.startsWith(`${base}/`) ? htmlPath(path.slice(base.length)) : undefined;
}

function readRedirects(check: ConfigChecker, value: Json | undefined, siteUrl: string | undefined): Redirect[] {
  const targets = new Map(check.members(["redirects"], value));
  // Loops are followed by file, since /old, /old/ and /old/index.html are the same one.
  const nextFile = new Map([...targets].map(([from, to]) => [htmlPath(from), fileOfTarget(to, siteUrl)]));
  const leadsBack = (from: string): boolean => {
    const start = htmlPath(from);
    let at = fileOfTarget(targets.get(from), siteUrl);
    for (let steps = 0; steps < nextFile.size && at !== undefined && at !== start; steps++) at = nextFile.get(at);
    return at === start;
  };
  return [...targets].flatMap(([from, to]) => {
    const path = ["redirects", from];
    if (!isSitePath(from) || /[*\s"?#]/.test(from)) {
      check.refuse(
        path,
        "is not a path of the site.",
        'Begin it with /, and leave out spaces, *, ?, #, " and .. steps.',
      );
    } else if (typeof to !== "string" || !/^(?:\/(?!\/)|https?:\/\/)/.test(to)) {
      check.refuse(path, `cannot lead to ${mention(to)}.`, "Give a path that begins with /, or an https:// address.");
    } else if (leadsBack(from)) {
      const hint = "Remove it, or give another target. A path is the same page with a final / or without.";
      check.refuse(path, `cannot lead to ${mention(to)}, which leads back here.`, hint);
    } else {
      return [{ from, to, location: check.location(path) }];
    }
    return [];
  });
}

function readDataFiles(check: ConfigChecker, value: Json | undefined): string[] {
  const { data = [] } = check.section(["foyer"], { data: value }, foyerSection.pick({ data: true }));
  return data.map((name) => (name.startsWith("data/") ? name : `data/${name}`));
}

function givenKeys(top: ReadonlyMap<string, Json>): string[][] {
  const inner = ["site", "agents", "foyer"].flatMap((name) => {
    const section = top.get(name);
    return isObject(section) ? Object.keys(section).map((key) => [name, key]) : [];
  });
  return [...[...top.keys()].map((key) => [key]), ...inner];
}

/** Reports every error in the config and returns its valid parts, so that one run can check the pages too. */
export function loadConfig(
  files: ProjectFiles,
  findings: Findings,
  entriesOf: (collection: string, schema: CollectionSchema | undefined) => readonly JsonObject[],
  file = CONFIG_FILE,
  target?: TargetName,
): Config {
  let text = "{}";
  let json: Json = {};
  try {
    if (files.stat(file)) text = files.text(file);
    json = parseJson(text, file);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    findings.errors.push(...error.problems);
  }
  const check = new ConfigChecker(file, text, findings);
  const top = new Map(check.members([], json, configFile.shape));
  const own = new Map(check.members(["foyer"], top.get("foyer"), foyerSection.shape));
  const { drop = [], exclude = [], ...index } = check.section(["foyer", "index"], own.get("index"), indexSection);
  const site = check.section(["site"], top.get("site"), siteSection);
  const { twins = true, content = true, ...crawlers } = check.section(["agents"], top.get("agents"), agentsSection);
  const collections = new Map(
    check
      .members(["collections"], top.get("collections"))
      .map(([name, value]) => [name, readCollection(check, name, value)]),
  );
  return {
    site,
    appearance: readAppearance(check, top, own),
    crawlers,
    agents: { twins, content },
    index: { ...index, drop, exclude },
    search: check.section(["foyer", "search"], own.get("search"), searchSection),
    hosts: readHosts(check, top, target),
    hasLlmsFull:
      check.section(["foyer"], { llms_full: own.get("llms_full") }, foyerSection.pick({ llms_full: true })).llms_full ??
      true,
    dataFiles: readDataFiles(check, own.get("data")),
    collections,
    actions: readActions(check, top.get("actions"), site, (name) => entriesOf(name, collections.get(name))),
    redirects: readRedirects(check, top.get("redirects"), site.url),
    keyLocations: givenKeys(top).map((path) => check.location(path)),
  };
}
