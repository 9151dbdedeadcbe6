import { admonition, alertTitle, container, contentTab } from "./callouts.ts";
import type { Dialect } from "./dialect.ts";
import {
  docfxCode,
  docfxCodeLink,
  docfxInclude,
  jekyllInclude,
  jekyllRelativeInclude,
  mdbookInclude,
  mdbookListing,
  mkdocsListing,
  mkdocsSnippet,
  mkdocsSnippetList,
  vitepressInclude,
  vitepressSnippet,
} from "./includes.ts";
import { docfxImage, hugoRef, jekyllLink } from "./links.ts";
import { blockId, contentsMarker, wikiEmbed, wikiLink } from "./obsidian.ts";
import { UNREAD_SYNTAX } from "./unread.ts";

/** Every piece of other tools' syntax that is read. Where two match at one place, the earlier is asked first. */
export const DIALECTS: readonly Dialect[] = [
  contentsMarker,
  wikiEmbed,
  wikiLink,
  blockId,
  hugoRef,
  jekyllLink,
  docfxImage,

  vitepressInclude,
  vitepressSnippet,
  mkdocsSnippet,
  mkdocsSnippetList,
  mkdocsListing,
  mdbookInclude,
  mdbookListing,
  jekyllRelativeInclude,
  jekyllInclude,
  docfxInclude,
  docfxCode,
  docfxCodeLink,

  alertTitle,
  admonition,
  contentTab,
  container,

  ...UNREAD_SYNTAX,
];
