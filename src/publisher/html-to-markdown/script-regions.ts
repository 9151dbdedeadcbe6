import { type Element, isTag, isText, type ParentNode } from "domhandler";
import { DomUtils } from "htmlparser2";
import { oneLine, quote, shorten } from "../../core/text.ts";
import { BLOCK_ELEMENTS, isContent, names } from "../html/elements.ts";
import { closest, findAttribute, hasDescendant, isHeading, textContent } from "../html/tree.ts";
import { selectorsOf } from "../styles/visibility.ts";

// Foyer runs no script, so it looks for the places that one would fill, and reports them.

const CONTAINERS = names("div section main article ul ol tbody table dl select p td");
const NOT_SEARCHED = names("pre code svg head");
const MAX_CHILDREN_OF_EMPTY = 20;
const USUAL_MOUNTS = /^(?:root|app|__next|__nuxt|___gatsby|svelte)$/;
/** A script fills these only in answer to what a visitor does, or with nothing to read. */
const NOT_CONTENT =
  /message|msg|status|error|success|alert|toast|result|search|suggest|modal|overlay|load|cursor|particle|progress|cart|cookie|captcha|map|top|scroll|lightbox|fb-root|dots|indicator|pagination|nav|toc|burger|\bads?\b/i;
const BINDING_ATTRIBUTES =
  /^(?:x-(?:for|text|html)|v-(?:for|text|html)|ng-(?:repeat|bind)|hx-get|(?:w3-|data-)include[\w-]*)$/;
/** These hold the key of a text in a script's own table, whose wording need not be the page's. */
const TEXT_KEY_ATTRIBUTES = /^data-(?:i18n|l10n|key|translat|lang|locali[sz]|text-key|t$)/;
const PLACEHOLDER_TEXT =
  /^(?:loading|wird geladen|chargement|cargando|carregando|caricamento)\b.{0,40}(?:…|\.\.\.)$|^loading$/i;
const WRITES_TO_PAGE =
  /innerHTML|innerText|textContent|insertAdjacent|append|replaceChildren|\.(?:html|text|load)\(|render|mount/;
const SHOWS_ELEMENTS =
  /\.style\.(?:display|visibility)|\.(?:show|fadeIn|slideDown|slideToggle|toggle)\(|classList\.remove|\.hidden\s*=/;

/** A script may look up whatever id it is given, as in `load("footer", "/footer.html")`. */
function idsGivenToHelpers(script: string): string[] {
  if (!/(?:getElementById|querySelector)\(\s*[\w$]+\s*\)/.test(script)) return [];
  return [...script.matchAll(/(?<![\w$.])[\w$]+\(\s*["'`]#?([\w-]+)["'`]/g)].map(([, id]) => `#${id}`);
}

/** What a script looks up, as `#id`, `.class` and `[attribute]`, if it also writes to the page or shows a part of it. */
export function selectorsChangedBy(script: string): string[] {
  if (!WRITES_TO_PAGE.test(script) && !SHOWS_ELEMENTS.test(script)) return [];
  const byId = [...script.matchAll(/getElementById\(\s*["'`]([\w-]+)/g)].map(([, id]) => `#${id}`);
  const byClass = [...script.matchAll(/getElementsByClassName\(\s*["'`]([\w-]+)/g)].map(([, name]) => `.${name}`);
  const bySelector = [
    ...script.matchAll(/(?:querySelector(?:All)?|\$|jQuery|mount)\(\s*["'`]([#.][\w-]+|\[[\w-]+\])["'`]/g),
  ].map(([, found = ""]) => found);
  return [...new Set([...byId, ...byClass, ...bySelector, ...idsGivenToHelpers(script)])];
}

function hasOwnText({ children }: Element): boolean {
  return children.some((child) => isText(child) && /\S/.test(child.data));
}

function isEmpty(element: Element): boolean {
  return !textContent(element).trim() && !hasDescendant(element, /^(?:img|svg|video|iframe|canvas|input|i|a|hr)$/);
}

/** Whether a heading is followed by this element and nothing else, which is how an embedded widget looks. */
function isAllOfSection(element: Element): boolean {
  const before = DomUtils.prevElementSibling(element);
  if (!before || !isHeading(before)) return false;
  for (let after = element.next; after; after = after.next) {
    if (isTag(after) && isHeading(after)) return false;
    if (textContent(after).trim() || (isTag(after) && isContent(after))) return false;
  }
  return true;
}

/** Whether a framework's attribute says that its text comes from data. */
function isBound(element: Element): boolean {
  const { id } = element.attribs;
  if (id && USUAL_MOUNTS.test(id) && !hasDescendant(element, /^(?:pre|code)$/)) {
    if (/\{\{\s*[\w.]+\s*\}\}/.test(textContent(element))) return true;
  }
  if (!findAttribute(element, BINDING_ATTRIBUTES)) return false;
  return element.name === "template" || isEmpty(element) || textContent(element).includes("{{");
}

function writesText(script: Element): boolean {
  const code = DomUtils.textContent(script);
  return code.includes("document.write(") && !/<\\?\/?script|<link|getFullYear/i.test(code);
}

/** Most paragraphs can be passed over by their first letters. */
function beginsLikePlaceholder({ children: [first] }: Element): boolean {
  return !first || !isText(first) || !/^\s*(?!l|wi|ch|ca)[!-~]{2}/i.test(first.data);
}

/** Whether it only says "Loading…". A spinner that covers the page stands for no text of its own. */
function isPlaceholder(element: Element): boolean {
  const hasBlocks = element.children.some((child) => isTag(child) && BLOCK_ELEMENTS.has(child.name));
  if (hasBlocks || !beginsLikePlaceholder(element) || !PLACEHOLDER_TEXT.test(oneLine(textContent(element))))
    return false;
  const isSpinner = (outer: Element): boolean => /preload|spinner|loader/i.test(selectorsOf(outer).join());
  return !isSpinner(element) && !closest(element, isSpinner);
}

/** Whether the page's scripts look it up. A class names many elements, so it counts only for a list of things. */
function isLookedUp(element: Element, filled: ReadonlySet<string>): boolean {
  const isList = /^(?:ul|ol|dl|table|tbody)$/.test(element.name);
  return selectorsOf(element)
    .filter((selector) => filled.has(selector))
    .some((selector) => selector.startsWith("#") || isList || /list|grid|items|container|content|menu/i.test(selector));
}

/** Whether an element is the script of a widget, which its maker's host serves. */
function isEmbedCode(element: Element | null): boolean {
  return element?.name === "script" && /^(?:https?:)?\/\//.test(element.attribs.src ?? "");
}

/** Whether it stands where an app or an embedded widget draws itself. */
function isMountPoint(element: Element): boolean {
  const { name, attribs, parent } = element;
  if (name === "main" || name === "tbody" || USUAL_MOUNTS.test(attribs.id ?? "")) return true;
  const isMarked = name.includes("-") || Object.keys(attribs).some((key) => key === "id" || key.startsWith("data-"));
  if (isMarked && isEmbedCode(DomUtils.prevElementSibling(element))) return true;
  const isInBody = parent !== null && isTag(parent) && parent.name === "body";
  const next = isInBody ? null : DomUtils.nextElementSibling(element);
  if (next?.name !== "script") return isMarked && isAllOfSection(element);
  return isMarked || (attribs.class !== undefined && WRITES_TO_PAGE.test(DomUtils.textContent(next)));
}

function isFilledByScript(element: Element, filled: ReadonlySet<string>): boolean {
  const { name, children } = element;
  if (name === "script") return writesText(element);
  if (isBound(element)) return true;
  const isContainer = CONTAINERS.has(name) || name.includes("-");
  if (!isContainer || children.length > MAX_CHILDREN_OF_EMPTY) return false;
  if (isPlaceholder(element)) return true;
  if (hasOwnText(element) || (!isLookedUp(element, filled) && !isMountPoint(element))) return false;
  const isInForm = closest(element, (outer) => outer.name === "form") !== undefined;
  return !isInForm && !NOT_CONTENT.test(selectorsOf(element).join()) && isEmpty(element);
}

function replacedTextKey(element: Element, filled: ReadonlySet<string>): string | undefined {
  if (!findAttribute(element, TEXT_KEY_ATTRIBUTES)) return undefined;
  return Object.keys(element.attribs).find((name) => TEXT_KEY_ATTRIBUTES.test(name) && filled.has(`[${name}]`));
}

function describeRegion(element: Element): string {
  const [selector = ""] = selectorsOf(element);
  const text = oneLine(textContent(element));
  const shown = text && element.name !== "template" ? `, which says only ${quote(shorten(text, 40))}` : "";
  // An element with no name of its own can be found only by the words before it.
  const before = selector ? undefined : DomUtils.prevElementSibling(element);
  const words = before ? oneLine(textContent(before)) : "";
  const place = words ? ` after ${quote(shorten(words, 40))}` : "";
  return `A script draws <${element.name}${selector}>${place}${shown}, so its text is not in the copy.`;
}

/** `filled` holds the selectors that the page's scripts write to. It returns a sentence for each region. */
export function findScriptRegions(
  root: ParentNode,
  hidden: ReadonlyMap<Element, string>,
  filled: ReadonlySet<string>,
): string[] {
  const regions = new Set<string>();
  const visit = (parent: ParentNode): void => {
    for (const element of parent.children) {
      if (!isTag(element) || NOT_SEARCHED.has(element.name)) continue;
      if (hidden.has(element) && element.name !== "template") continue;
      const key = filled.size > 0 ? replacedTextKey(element, filled) : undefined;
      if (key)
        regions.add(`A script replaces the text that is marked with ${key}. The copy has the HTML's own wording.`);
      if (isFilledByScript(element, filled)) regions.add(describeRegion(element));
      else if (element.name !== "template") visit(element);
    }
  };
  visit(root);
  return [...regions];
}
