// Some pages are only a form or a notice that stands where the content would be.

import { type Element, isTag } from "domhandler";
import type { Failure } from "../core/problem.ts";
import type { Page } from "../publisher/site/site.ts";
import * as refusals from "./refusals.ts";

/** What a page's markup offers a visitor, outside its menus and sidebars. */
export interface Controls {
  readonly hasPasswordField: boolean;
  readonly hasFormOrButton: boolean;
  readonly hasNoscript: boolean;
}

/** A page with more text than this has content of its own. */
const SHORT_COPY_LENGTH = 600;
/** Text shorter than this, beside a heading or a notice, tells a reader nothing. */
const SCRAP_LENGTH = 40;
const SURROUNDINGS = ["aside", "nav", "header", "footer", "dialog"];
const SIGN_IN_WORDS =
  /\b(?:sign|log)[ -]?[io]n\b|password|anmeld|connexion|iniciar sesi|entrar|acced[ei]|inloggen|ログイン|登录|로그인|вход/i;
const SIGN_IN_TITLE = /^(?:please )?(?:sign|log)[ -]?in\W*$/i;
const ASKS_FOR_SCRIPT = /(?:enable|turn on) javascript|javascript (?:is |must be )?(?:required|enabled|disabled)/i;
/** A manual says this of its product too, so it counts only on a page that has a `<noscript>`. */
const NEEDS_SCRIPT = /(?:requires?|needs?|without) javascript/i;

function isInSurroundings({ parent }: Element): boolean {
  let node = parent;
  while (node && !(isTag(node) && SURROUNDINGS.includes(node.name))) node = node.parent;
  return node !== null;
}

/** This must run before the conversion, which takes the page's tree apart. */
export function controlsIn(elements: readonly Element[]): Controls {
  const has = (isWanted: (element: Element) => boolean): boolean =>
    elements.some((element) => isWanted(element) && !isInSurroundings(element));
  return {
    hasPasswordField: has(({ name, attribs }) => name === "input" && attribs.type?.toLowerCase() === "password"),
    hasFormOrButton: has(({ name }) => name === "form" || name === "button"),
    hasNoscript: has(({ name }) => name === "noscript"),
  };
}

/** Names the barrier that a copy is, if it is one. */
export function barrierIn({ title, markdown }: Page, controls: Controls, url: URL): Failure | undefined {
  const text = markdown.replace(/\]\([^)]*\)/g, "]");
  if (text.length > SHORT_COPY_LENGTH) return undefined;
  const isScriptNotice = (line: string): boolean =>
    ASKS_FOR_SCRIPT.test(line) || (controls.hasNoscript && NEEDS_SCRIPT.test(line));
  const lines = text.split("\n");
  const saysNothing =
    lines.filter((line) => !line.startsWith("#") && !isScriptNotice(line)).join("").length < SCRAP_LENGTH;
  if (saysNothing && lines.some(isScriptNotice)) return refusals.drawnByScript(url);
  const isSignIn = controls.hasPasswordField
    ? SIGN_IN_WORDS.test(text)
    : SIGN_IN_TITLE.test(title) && (controls.hasFormOrButton || saysNothing);
  return isSignIn ? refusals.signInWall(url) : undefined;
}
