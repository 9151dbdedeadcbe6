import { collectionsEmitter } from "./agents/collections.ts";
import { actionsEmitter, contentIndexEmitter, mediaEmitter } from "./agents/content.ts";
import { copiesEmitter } from "./agents/copies.ts";
import { dataEmitter } from "./agents/data.ts";
import { llmsEmitter } from "./agents/llms.ts";
import { searchIndexEmitter } from "./agents/search-index.ts";
import { searchJsonEmitter } from "./agents/search-json.ts";
import type { Emitter } from "./common/emitter.ts";
import { assetsEmitter } from "./visitors/assets.ts";
import { feedsEmitter } from "./visitors/feeds.ts";
import { noJekyllEmitter } from "./visitors/no-jekyll.ts";
import { redirectsEmitter } from "./visitors/redirects.ts";
import { robotsEmitter } from "./visitors/robots.ts";
import { searchScriptEmitter } from "./visitors/search-script.ts";

/** Every kind of published file but the pages' HTML. Large files come early, to be written while the index is made. */
export const EMITTERS: readonly Emitter[] = [
  assetsEmitter,
  robotsEmitter,
  redirectsEmitter,
  feedsEmitter,
  searchScriptEmitter,
  copiesEmitter,
  llmsEmitter,
  collectionsEmitter,
  dataEmitter,
  mediaEmitter,
  actionsEmitter,
  searchJsonEmitter,
  searchIndexEmitter,
  contentIndexEmitter,
  noJekyllEmitter,
];
