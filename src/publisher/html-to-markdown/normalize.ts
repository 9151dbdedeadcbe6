import type { Element, ParentNode } from "domhandler";
import { DomUtils } from "htmlparser2";
import { BLOCK_ELEMENTS, isScript } from "../html/elements.ts";
import { type Link, linksToFiles } from "../html/links.ts";
import { asDuplicate, asHidden, placeText } from "../html/placement.ts";
import { classMatcher, closest, descendants, isHeading, isInside, removeElement, setChildren } from "../html/tree.ts";
import type { AppliedSheet } from "../styles/cascade.ts";
import { type ElementsById, elementsById } from "../styles/controls.ts";
import { computeStyles, type FindStylesheet, type PageStyles, sheetsOf } from "../styles/page-styles.ts";
import { isOpaque, type Visibility, visibilityOf } from "../styles/visibility.ts";
import { applyRole, nameIcon, nameSvg, removeAriaHiddenRepeat } from "./accessibility.ts";
import { applyStyles, removeResponsiveRepeats, strikeOut } from "./apply-styles.ts";
import { normalizeCallout } from "./callouts.ts";
import { isListing, normalizeCode, normalizeListing } from "./code.ts";
import { placeDeferredContent, restoreEmail, useCounterValue, useNoscriptImage } from "./deferred.ts";
import { normalizeFootnotes } from "./footnotes.ts";
import { announceForm, describeField, describeGauge } from "./forms.ts";
import { isPermalink, normalizeHeading, normalizeSignature, PERMALINK } from "./headings.ts";
import { findIconButtons, type IconButton } from "./icon-buttons.ts";
import { normalizeFormula } from "./maths.ts";
import { expandTabs, normalizeButton } from "./panels.ts";
import { findScriptRegions, selectorsChangedBy } from "./script-regions.ts";
import { markTicksAndCrosses } from "./ticks.ts";

/** What a page loads beside itself. */
export interface PageResources {
  readonly findStylesheet: FindStylesheet;
  /** If the HTML is only part of a page, these are the stylesheets of the rest. */
  readonly outerSheets?: readonly AppliedSheet[];
  /** The selectors that the script at an address writes to. */
  selectorsOfScript(address: string): readonly string[];
}

export const NO_RESOURCES: PageResources = { findStylesheet: () => undefined, selectorsOfScript: () => [] };

export interface Normalized {
  /** A sentence for each region that a script draws. */
  readonly scriptRegions: readonly string[];
  /** A sentence for each other thing that cannot be put into words. */
  readonly losses: readonly string[];
  /** The links to files that a visitor can see, those in the navigation too. */
  readonly links: readonly Link[];
  /** The icon buttons that were taken out, each with its name. */
  readonly iconButtons: readonly IconButton[];
}

const FIELDS = new Set(["input", "select", "textarea"]);
const GAUGES = new Set(["progress", "meter"]);
const PLAYERS = new Set(["video", "audio", "iframe"]);
const DELETIONS = new Set(["del", "s", "strike"]);

const isSignature = classMatcher("sig|signature");

function elementsOf(root: ParentNode): Element[] {
  return descendants(root, (element) => !isOpaque(element));
}

/** The selectors that a page's scripts write to or show. */
function scriptedSelectors(scripts: readonly Element[], resources: PageResources): Set<string> {
  const selectorsOf = (script: Element): readonly string[] =>
    script.attribs.src
      ? resources.selectorsOfScript(script.attribs.src)
      : selectorsChangedBy(DomUtils.textContent(script));
  return new Set(scripts.flatMap(selectorsOf));
}

/** An invisible cell still takes up its column, so only its text goes. */
function removeHidden(element: Element, reason: string, styles: PageStyles): void {
  const { name, attribs } = element;
  if (name === "noscript") useNoscriptImage(element);
  removeElement(element, asHidden(reason));
  if ((name === "td" || name === "th") && styles.get(element)?.undisplayedAt === 0) {
    element.name = name;
    element.attribs = { colspan: attribs.colspan ?? "1", rowspan: attribs.rowspan ?? "1" };
  }
}

/** Leaves in the tree what a browser would show, at any width and after any click. */
function showAsBrowser(
  root: ParentNode,
  resources: PageResources,
): { visibility: Visibility; scriptRegions: string[] } {
  let elements = elementsOf(root);
  if (placeDeferredContent(elements)) elements = elementsOf(root);
  // By convention, a script swaps this class as the page starts.
  for (const { attribs } of elements.filter(({ name }) => name === "html" || name === "body")) {
    if (attribs.class) attribs.class = attribs.class.replace(/\bno-js\b/, "js");
  }
  const { outerSheets = [], findStylesheet } = resources;
  const styles = computeStyles(elements, [...outerSheets, ...sheetsOf(elements, findStylesheet)]);
  const scripts = elements.filter(isScript);
  const scripted = scriptedSelectors(scripts, resources);
  const visibility = visibilityOf(root, elements, styles, scripted);
  for (const element of elements) useCounterValue(element);
  const scriptRegions = scripts.length > 0 ? findScriptRegions(root, visibility.hidden, scripted) : [];
  for (const [element, reason] of visibility.hidden) removeHidden(element, reason, styles);
  removeResponsiveRepeats(visibility.responsive, styles);
  applyStyles(styles);
  return { visibility, scriptRegions };
}

/** A browser shows what is inside these only if it cannot show the thing itself. */
function removeFallbackText(player: Element): void {
  placeText(player, asHidden(`it shows only where <${player.name}> does not work`));
  setChildren(
    player,
    descendants(player).filter(({ name }) => name === "source"),
  );
}

/** Rewrites a page's elements one by one, in the order of the page. */
class ElementRewriter {
  readonly losses: string[] = [];
  readonly #root: ParentNode;
  readonly #byId: ElementsById;
  /** The ids that some `<label for>` names. */
  readonly #labelled: ReadonlySet<string>;
  readonly #pageLinks: Element[] = [];
  readonly #permalinks: Element[] = [];
  readonly #buttons: Element[] = [];
  readonly #optionLists: Element[] = [];
  #headingLevel = 1;

  constructor(root: ParentNode, elements: readonly Element[], byId: ElementsById) {
    this.#root = root;
    this.#byId = byId;
    this.#labelled = new Set(
      elements.filter(({ name }) => name === "label").flatMap(({ attribs }) => attribs.for || []),
    );
  }

  rewrite(element: Element): void {
    restoreEmail(element);
    if (element.attribs["aria-hidden"] === "true") removeAriaHiddenRepeat(element);
    if (isListing(element)) normalizeListing(element);

    const { name } = element;
    if (name === "a") this.#noteLink(element);
    else if (name === "button") this.#buttons.push(element);
    else if (name === "datalist") this.#optionLists.push(element);
    else if (name === "pre") normalizeCode(element);
    else if (name === "svg") nameSvg(element, this.#byId);
    else if (name === "form") announceForm(element);
    else if (FIELDS.has(name)) describeField(element, this.#byId, this.#labelled);
    else if (GAUGES.has(name)) describeGauge(element);
    else if (PLAYERS.has(name)) this.#rewritePlayer(element);
    else if (DELETIONS.has(name)) strikeOutBlocks(element);
    else if (isHeading(element)) this.#rewriteHeading(element);
    else if (name === "dt" && isSignature(element)) normalizeSignature(element, this.#headingLevel);
    else if (name !== "template") this.#rewriteGeneric(element);
  }

  /** These come last, once the icons inside them have their names and the options of a list have been read. */
  finish(): void {
    for (const button of this.#buttons) if (button.name === "button") normalizeButton(button);
    for (const list of this.#optionLists) removeElement(list, asDuplicate("its options are given with their field"));
    normalizeFootnotes(this.#pageLinks, this.#root, this.#byId);
    for (const link of this.#permalinks) removeElement(link, PERMALINK);
  }

  /** A permalink is known before its icon gets a name, and stays until the heading beside it has taken its id. */
  #noteLink(link: Element): void {
    const { href = "" } = link.attribs;
    const isOwnAddress = href.startsWith("#") && isPermalink(link) && !closest(link, ({ name }) => name === "td");
    if (isOwnAddress) this.#permalinks.push(link);
    else if (href.includes("#")) this.#pageLinks.push(link);
  }

  #rewritePlayer(player: Element): void {
    if (/<(?:p|h[1-6]|table|li)\b/i.test(player.attribs.srcdoc ?? ""))
      this.losses.push("The text of a frame's srcdoc is not in the copy.");
    removeFallbackText(player);
  }

  #rewriteHeading(heading: Element): void {
    this.#headingLevel = Number(heading.name[1]);
    normalizeHeading(heading, this.#root);
  }

  /** Any other element may be a formula, an icon or a callout by its class. */
  #rewriteGeneric(element: Element): void {
    const loss = normalizeFormula(element);
    if (loss) this.losses.push(loss);
    nameIcon(element, this.#byId);
    normalizeCallout(element);
  }
}

/** Markdown cannot strike out a block, so each run of text inside is struck out instead. */
function strikeOutBlocks(deletion: Element): void {
  if (descendants(deletion).some(({ name }) => BLOCK_ELEMENTS.has(name))) strikeOut(deletion);
}

/**
 * Rewrites a page as plain elements that say what a visitor or a screen reader gets from it. It uses three names of its own,
 * which the Markdown writer knows: `foyer-inline` and `foyer-block` hold finished Markdown, and `foyer-note` is a footnote.
 */
export function normalize(root: ParentNode, resources: PageResources): Normalized {
  const { visibility, scriptRegions } = showAsBrowser(root, resources);
  const elements = elementsOf(root);
  const links = linksToFiles(elements);
  const byId = elementsById(elements);
  for (const element of elements) applyRole(element);
  markTicksAndCrosses(elements);
  expandTabs(elements, byId, visibility);

  const buttons = findIconButtons(elements, byId);
  const rewriter = new ElementRewriter(root, elements, byId);
  for (const element of elements) if (isInside(element, root)) rewriter.rewrite(element);
  rewriter.finish();
  const iconButtons = buttons.filter(({ element }) => !isInside(element, root));
  return { scriptRegions, losses: rewriter.losses, links, iconButtons };
}
