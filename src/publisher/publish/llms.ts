import { plainType } from "../../core/fields/declare.ts";
import { compareText } from "../../core/json.ts";
import { count, oneLine } from "../../core/text.ts";
import type { Action } from "../../format/action.ts";
import * as paths from "../../format/paths.ts";
import { escapeInline } from "../markdown/syntax.ts";
import type { OutputFile, Site } from "../site.ts";
import type { CollectionParts } from "./collections.ts";
import { byName } from "./content.ts";
import { copyHeader } from "./copies.ts";

function tokens(characters: number): string {
  return `~${Math.ceil(characters / 4)} tokens`;
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [`## ${title}`, lines.join("\n")] : [];
}

/** The convention's own parser ends a label at its first `]`, escaped or not. */
function linkLabel(text: string): string {
  return escapeInline(oneLine(text).replaceAll("[", "(").replaceAll("]", ")")) || "Untitled";
}

/** That parser keeps one section for each title, and skips the one called Optional. */
function collectionTitle(name: string): string {
  const title = name.charAt(0).toUpperCase() + name.slice(1);
  return ["Pages", "Data", "Actions", "MCP", "Optional"].includes(title) ? `${title} collection` : title;
}

function actionLine({ name, description, endpoint, fields }: Action): string {
  const input = byName(fields).map((field) => `${field.name} (${plainType(field)})`);
  return `- ${name}: ${oneLine(description)} \`POST ${endpoint}\`${input.length > 0 ? ` with ${input.join(", ")}` : ""}`;
}

export function llmsFiles(site: Site, parts: CollectionParts): OutputFile[] {
  if (!site.agents.twins) return [];
  const { info } = site;
  const link = (label: string, path: string): string => `[${linkLabel(label)}](${paths.publicUrl(info.url, path)})`;
  const item = (label: string, path: string, note?: string): string =>
    `- ${link(label, path)}${note ? `: ${oneLine(note)}` : ""}`;
  const pages = site.pages
    .toSorted((a, b) => compareText(a.url, b.url))
    .map((page) => ({ ...page, header: copyHeader(site, page) }));
  const pageItems = (collection: string | undefined): string[] =>
    pages
      .filter((page) => page.collection === collection)
      .map(
        ({ title, url, description, header, markdown }) =>
          `${item(title, paths.copyPath(url), description)} (${tokens(header.length + markdown.length + 1)})`,
      );
  const routed = [...new Set(pages.flatMap(({ collection }) => collection ?? []))].sort();

  const address = info.url ? paths.publicUrl(info.url, "/") : "<this site's address>";

  // In parts, so that no page's text is held twice.
  const full = [
    `# ${oneLine(info.title)}\n\n`,
    ...pages.flatMap(({ header, markdown }) => ["---\n\n", header, markdown, "\n\n"]),
  ];
  const index = [
    `# ${oneLine(info.title)}`,
    ...(info.description ? [`> ${oneLine(info.description)}`] : []),
    `Each link below is a page as Markdown. ${link("llms-full.txt", paths.LLMS_FULL_PATH)} holds them all (${tokens(full.reduce((sum, part) => sum + part.length, 0))}).`,
    ...section("Pages", pageItems(undefined)),
    ...routed.flatMap((name) => section(collectionTitle(name), pageItems(name))),
    ...section("Data", [
      ...byName(site.collections).map(({ name, entries, fields }) => {
        const names = fields.length > 0 ? ` with ${fields.map((field) => field.name).join(", ")}` : "";
        const note = count(entries.length, "entry", "entries") + names;
        const pieces = parts
          .get(name)
          ?.map((part, at) => item(`${name}, part ${at + 1}`, paths.piecePath(part), `of ${note}`));
        return pieces?.join("\n") ?? item(name, paths.collectionPath(name), note);
      }),
      ...[...site.data.keys()].sort().map((name) => item(name, paths.dataPath(name))),
      item("Search index", paths.SEARCH_PATH),
      ...(site.media.length > 0 ? [item("Media manifest", paths.MEDIA_PATH)] : []),
      ...(site.actions.length > 0
        ? [item("Action schemas", paths.ACTIONS_PATH, "Ask the person before sending an action.")]
        : []),
      item("Content index", paths.CONTENT_PATH),
    ]),
    ...section("Actions", byName(site.actions).map(actionLine)),
    ...section("MCP", [
      item(
        "What an MCP server reads first",
        paths.CONTENT_PATH,
        `With Foyer installed, \`foyer mcp --url ${address}\` serves the site to any MCP client.`,
      ),
    ]),
  ];
  return [
    { path: paths.LLMS_PATH, text: `${index.join("\n\n")}\n` },
    { path: paths.LLMS_FULL_PATH, parts: full },
  ];
}
