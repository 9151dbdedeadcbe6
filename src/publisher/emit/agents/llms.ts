import { plainType } from "../../../core/fields/declare.ts";
import { compareText } from "../../../core/json.ts";
import { count, oneLine } from "../../../core/text.ts";
import type { Action } from "../../../format/action.ts";
import * as paths from "../../../format/paths.ts";
import { escapeInline } from "../../markdown/syntax.ts";
import type { Collection, Page, Site } from "../../site/site.ts";
import type { EmitContext, Emitter } from "../common/emitter.ts";
import { partsOfCollection } from "./collections.ts";
import { byName } from "./content.ts";
import { copyHeader } from "./copies.ts";

function tokens(characters: number): string {
  return `~${Math.ceil(characters / 4)} tokens`;
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [`## ${title}`, lines.join("\n")] : [];
}

/** The reference parser of llms.txt ends a label at its first `]`, even an escaped one. */
function linkLabel(text: string): string {
  return escapeInline(oneLine(text).replaceAll("[", "(").replaceAll("]", ")")) || "Untitled";
}

/** The reference parser keeps one section for each title, and skips the one called Optional. */
function collectionTitle(name: string): string {
  const title = name.charAt(0).toUpperCase() + name.slice(1);
  return ["Pages", "Data", "Actions", "MCP", "Optional"].includes(title) ? `${title} collection` : title;
}

function actionLine({ name, description, endpoint, fields }: Action): string {
  const input = byName(fields).map((field) => `${field.name} (${plainType(field)})`);
  return `- ${name}: ${oneLine(description)} \`POST ${endpoint}\`${input.length > 0 ? ` with ${input.join(", ")}` : ""}`;
}

function link(site: Site, label: string, path: string): string {
  return `[${linkLabel(label)}](${paths.publicUrl(site.info.url, path)})`;
}

function listItem(site: Site, label: string, path: string, note?: string): string {
  return `- ${link(site, label, path)}${note ? `: ${oneLine(note)}` : ""}`;
}

type PageWithHeader = Page & { readonly header: string };

/** Lists the pages that belong to no collection, and then each collection's pages in a section of their own. */
function pageSections(site: Site, pages: readonly PageWithHeader[]): string[] {
  const itemsIn = (collection: string | undefined): string[] =>
    pages
      .filter((page) => page.collection === collection)
      .map(({ title, url, description, header, markdown }) => {
        const size = tokens(header.length + markdown.length + 1);
        return `${listItem(site, title, paths.copyPath(url), description)} (${size})`;
      });
  const collections = [...new Set(pages.flatMap(({ collection }) => collection ?? []))].sort();
  return [
    ...section("Pages", itemsIn(undefined)),
    ...collections.flatMap((name) => section(collectionTitle(name), itemsIn(name))),
  ];
}

function collectionItems(context: EmitContext, { name, entries, fields }: Collection): string[] {
  const { site } = context;
  const fieldNames = fields.length > 0 ? ` with ${fields.map((field) => field.name).join(", ")}` : "";
  const note = count(entries.length, "entry", "entries") + fieldNames;
  const parts = partsOfCollection(context, name);
  if (!parts) return [listItem(site, name, paths.collectionPath(name), note)];
  return parts.map((part, index) => listItem(site, `${name}, part ${index + 1}`, paths.piecePath(part), `of ${note}`));
}

function dataSection(context: EmitContext): string[] {
  const { site } = context;
  const items = [
    ...byName(site.collections).flatMap((collection) => collectionItems(context, collection)),
    ...[...site.data.keys()].sort().map((name) => listItem(site, name, paths.dataPath(name))),
    listItem(site, "Search index", paths.SEARCH_PATH),
  ];
  if (site.media.length > 0) items.push(listItem(site, "Media manifest", paths.MEDIA_PATH));
  if (site.actions.length > 0) {
    items.push(listItem(site, "Action schemas", paths.ACTIONS_PATH, "Ask the person before sending an action."));
  }
  items.push(listItem(site, "Content index", paths.CONTENT_PATH));
  return section("Data", items);
}

function mcpSection(site: Site): string[] {
  const address = site.info.url ? paths.publicUrl(site.info.url, "/") : "<this site's address>";
  const note = `With Foyer installed, \`foyer mcp --url ${address}\` serves the site to any MCP client.`;
  return section("MCP", [listItem(site, "What an MCP server reads first", paths.CONTENT_PATH, note)]);
}

/** Writes llms.txt, which lists the site, and llms-full.txt, which holds every page's copy. */
export const llmsEmitter: Emitter = {
  audience: "other_agents",
  emit(context, output): void {
    const { site } = context;
    if (!site.agents.twins) return;
    const title = `# ${oneLine(site.info.title)}`;
    const pages = site.pages
      .toSorted((a, b) => compareText(a.url, b.url))
      .map((page) => ({ ...page, header: copyHeader(site, page) }));
    // The parts are not joined, so that no page's text is in memory twice.
    const fullParts = [
      `${title}\n\n`,
      ...pages.flatMap(({ header, markdown }) => ["---\n\n", header, markdown, "\n\n"]),
    ];
    const fullSize = tokens(fullParts.reduce((sum, part) => sum + part.length, 0));
    const fullLink = link(site, "llms-full.txt", paths.LLMS_FULL_PATH);

    const blocks = [
      title,
      ...(site.info.description ? [`> ${oneLine(site.info.description)}`] : []),
      `Each link below is a page as Markdown. ${fullLink} holds them all (${fullSize}).`,
      ...pageSections(site, pages),
      ...dataSection(context),
      ...section("Actions", byName(site.actions).map(actionLine)),
      ...mcpSection(site),
    ];
    output({ path: paths.LLMS_PATH, text: `${blocks.join("\n\n")}\n` });
    output({ path: paths.LLMS_FULL_PATH, parts: fullParts });
  },
};
