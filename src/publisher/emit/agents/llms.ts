import { plainType } from "../../../core/fields/declare.ts";
import { compareText } from "../../../core/json.ts";
import { count, oneLine } from "../../../core/text.ts";
import type { Action } from "../../../format/action.ts";
import { isPlainPost } from "../../../format/action-delivery.ts";
import { availabilityUrl } from "../../../format/inbox-addresses.ts";
import * as paths from "../../../format/paths.ts";
import type { SearchDocument } from "../../../search/layout/document.ts";
import { isInLanguage } from "../../../search/organize/languages.ts";
import type { Outline } from "../../../search/organize/outline.ts";
import { codeSpan, escapeInline } from "../../markdown/syntax.ts";
import { byName, type Collection, type Page, type Site } from "../../site/site.ts";
import type { EmitContext, Emitter } from "../common/emitter.ts";
import { type SearchDocuments, searchDocuments } from "../common/search-documents.ts";
import { partsOfCollection } from "./collections.ts";
import { copyHeader } from "./copies.ts";
import { partsOfData } from "./data.ts";
import { type FullFile, fullFiles } from "./llms-full.ts";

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

function actionLine(action: Action): string {
  const { name, description, endpoint, fields } = action;
  // An agent that saw the endpoint here would send it plain JSON.
  if (!isPlainPost(action))
    return `- ${name}: ${oneLine(description)} To send it, see \`extended_actions\` in the action schemas.`;
  const input = byName(fields).map((field) => `${field.name} (${plainType(field)})`);
  const slots = action.capacity ? `. Free slots: \`GET ${availabilityUrl(action)}\`` : "";
  return `- ${name}: ${oneLine(description)} \`POST ${endpoint}\`${input.length > 0 ? ` with ${input.join(", ")}` : ""}${slots}`;
}

function link(site: Site, label: string, path: string): string {
  return `[${linkLabel(label)}](${paths.publicUrl(site.info.url, path)})`;
}

function listItem(site: Site, label: string, path: string, note?: string): string {
  return `- ${link(site, label, path)}${note ? `: ${oneLine(note)}` : ""}`;
}

/** A site with fewer pages than this has one list. */
const MIN_PAGES_TO_GROUP = 20;

/** Names the section of llms.txt that lists a page. */
function sectionTitleOf(
  { url, collection }: Page,
  document: SearchDocument,
  outline: Outline,
  isLarge: boolean,
): string {
  if (!outline.isMain(document)) {
    const language = outline.languages.languageOf(document);
    const version = outline.versions.oldPages.get(document);
    const isMainLanguage = isInLanguage(language, outline.languages.main);
    return [isMainLanguage ? "" : `Language ${language}`, version ? `Version ${version}` : ""]
      .filter(Boolean)
      .join(", ");
  }
  if (collection !== undefined) return collectionTitle(collection);
  const folder = outline.topFolderOf(url);
  return isLarge && folder !== "/" ? `Pages in ${oneLine(folder)}` : "Pages";
}

/** Lists the pages of the main language and the current version by folder and collection, and then all others. */
function pageSections(
  site: Site,
  { pages: documents, outline }: SearchDocuments,
): { main: string[]; others: string[] } {
  const isLarge = site.pages.length >= MIN_PAGES_TO_GROUP;
  const main = new Map<string, string[]>([["Pages", []]]);
  const inCollections = new Map<string, string[]>();
  const others = new Map<string, string[]>();
  const byUrl = new Map(documents.map((document) => [document.url, document]));
  for (const page of site.pages.toSorted((a, b) => compareText(a.url, b.url))) {
    const document = byUrl.get(page.url);
    if (!document) continue;
    const mainSections = page.collection === undefined ? main : inCollections;
    const sections = outline.isMain(document) ? mainSections : others;
    const title = sectionTitleOf(page, document, outline, isLarge);
    const size = tokens(copyHeader(site, page).length + page.markdown.length + 1);
    if (!sections.has(title)) sections.set(title, []);
    sections.get(title)?.push(`${listItem(site, page.title, paths.copyPath(page.url), page.description)} (${size})`);
  }
  const blocksOf = (sections: ReadonlyMap<string, string[]>): string[] =>
    [...sections].sort(([a], [b]) => compareText(a, b)).flatMap(([title, items]) => section(title, items));
  return { main: [...blocksOf(main), ...blocksOf(inCollections)], others: blocksOf(others) };
}

/** A JSON file for programs. */
interface DataFile {
  readonly label: string;
  readonly path: string;
  readonly note?: string;
}

function collectionFiles(context: EmitContext, { name, entries, fields }: Collection): DataFile[] {
  const fieldNames = fields.length > 0 ? ` with ${fields.map((field) => field.name).join(", ")}` : "";
  const note = count(entries.length, "entry", "entries") + fieldNames;
  const parts = partsOfCollection(context, name);
  return parts ? partFiles(name, parts, note) : [{ label: name, path: paths.collectionPath(name), note }];
}

function partFiles(name: string, parts: readonly string[], whole: string): DataFile[] {
  return parts.map((part, index) => ({
    label: `${name}, part ${index + 1}`,
    path: paths.piecePath(part),
    note: `of ${whole}`,
  }));
}

function filesOfData(context: EmitContext, name: string): DataFile[] {
  const parts = partsOfData(context, name);
  if (!parts) return [{ label: name, path: paths.dataPath(name) }];
  return partFiles(name, parts, "its JSON text, as a string to join with the others");
}

function dataFiles(context: EmitContext): DataFile[] {
  const { site } = context;
  const files: DataFile[] = [
    ...byName(site.collections).flatMap((collection) => collectionFiles(context, collection)),
    ...[...site.data.keys()].sort().flatMap((name) => filesOfData(context, name)),
    { label: "Search index", path: paths.SEARCH_PATH },
  ];
  if (site.media.length > 0) files.push({ label: "Media manifest", path: paths.MEDIA_PATH });
  if (site.actions.length > 0)
    files.push({ label: "Action schemas", path: paths.ACTIONS_PATH, note: "Ask the person before sending an action." });
  return [...files, { label: "Content index", path: paths.CONTENT_PATH }];
}

/**
 * A site with an address of its own leads with that. Its tools give the data, so the JSON files are named and not linked,
 * which keeps programs that read each link as a page away from them.
 */
function ownAddressBlocks({ info }: Site, files: readonly DataFile[]): string[] {
  const address = (path: string): string => codeSpan(paths.publicUrl(info.url, path));
  return [
    `Any MCP client can search this site, read its data and prepare its actions at ${address(paths.MCP_PATH)}. The data is in these files too:`,
    files
      .map(({ label, path, note }) => `- ${linkLabel(label)}: ${address(path)}${note ? `, ${oneLine(note)}` : ""}`)
      .join("\n"),
  ];
}

function mcpSection(site: Site): string[] {
  const address = site.info.url ? paths.publicUrl(site.info.url, "/") : "<this site's address>";
  const note = `With Foyer installed, \`foyer mcp --url ${address}\` serves the site to any MCP client.`;
  return section("MCP", [listItem(site, "What an MCP server reads first", paths.CONTENT_PATH, note)]);
}

function sentenceOnFull(site: Site, files: readonly FullFile[]): string[] {
  const size = tokens(files.flatMap(({ parts }) => parts).reduce((sum, part) => sum + part.length, 0));
  const links = files.map(({ path }) => link(site, path.slice(1), path)).join(", ");
  return files.length > 0 ? [`${links} ${files.length === 1 ? "holds" : "hold"} them all (${size}).`] : [];
}

/** Writes llms.txt, which lists the site, and llms-full.txt, which holds every page's copy. */
export const llmsEmitter: Emitter = {
  audience: "other_agents",
  async emit(context, output): Promise<void> {
    const { site } = context;
    if (!site.agents.twins) return;
    const title = `# ${oneLine(site.info.title)}`;
    const full = fullFiles(context, title);
    const { main, others } = pageSections(site, await searchDocuments(context));
    const data = dataFiles(context);
    const dataLinks = data.map(({ label, path, note }) => listItem(site, label, path, note));
    const hasOwnAddress = context.config.hosts.targets.length > 0;
    const blocks = [
      title,
      ...(site.info.description ? [`> ${oneLine(site.info.description)}`] : []),
      ["Each link below is a page as Markdown.", ...sentenceOnFull(site, full)].join(" "),
      ...(hasOwnAddress ? [...ownAddressBlocks(site, data), ...main] : [...main, ...section("Data", dataLinks)]),
      ...section("Actions", byName(site.actions).map(actionLine)),
      ...mcpSection(site),
      ...others,
    ];
    output({ path: paths.LLMS_PATH, text: `${blocks.join("\n\n")}\n` });
    for (const file of full) output(file);
  },
};
