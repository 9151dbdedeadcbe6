import { type Element, isTag, type ParentNode } from "domhandler";
import { oneLine } from "../../core/text.ts";
import { isContent, isScript, names } from "../html/elements.ts";
import { classMatcher, closest, descendants, hasDescendant, textContent } from "../html/tree.ts";
import type { Style } from "./cascade.ts";
import { isToggle, targetsOfControls } from "./controls.ts";
import { ALL_WIDTHS, type Widths } from "./media-queries.ts";
import type { PageStyles } from "./page-styles.ts";

export interface Visibility {
  /** The outermost elements that no visitor can see, each with the reason. */
  readonly hidden: ReadonlyMap<Element, string>;
  /** Elements that are hidden at first, and that a control or a script shows: tabs, answers, slides and dialogs. */
  readonly panels: ReadonlySet<Element>;
  /** Elements that show at some widths only. */
  readonly responsive: readonly Element[];
  /** The element that each control names. */
  readonly targets: ReadonlyMap<Element, Element>;
}

/** Code, drawings and formulas are read as a whole, so the many elements inside them are not looked at one by one. */
export function isOpaque({ name }: Element): boolean {
  return name === "pre" || name === "svg" || name === "math" || name === "mjx-container";
}

/** Browsers never draw the content of these. */
const NEVER_SHOWN = names("template noscript noframes noembed rp");
const NOT_IN_BODY = names("script style head title");
const looksLikePanel = classMatcher(
  "modal|tab pane|tab panel|tabpanel|tab content|slide|carousel item|accordion|collapse",
);
const looksAnimated = classMatcher("wow|aos|animate|animated|animation|reveal|fade");

const looksLikeQuestion = classMatcher("question|title|toggle|trigger");
/** A script shows these only once something has happened, so they are not true of the page as it stands. */
const STATUS_NAMES = /success|error|thank|sent|message|msg|alert|confirm|warn|load|spinner|empty|result|sold|toast/i;
const MAX_RECEIPT_LENGTH = 300;

/** The selectors by which a script could look an element up. */
export function selectorsOf({ attribs }: Element): string[] {
  const classes = attribs.class?.split(/\s+/).map((name) => `.${name}`) ?? [];
  return attribs.id ? [`#${attribs.id}`, ...classes] : classes;
}

function hasHidingClass({ attribs }: Element): boolean {
  return /\b(?:hidden|hide|d-none)\b/.test(attribs.class ?? "");
}

/** Whether its author hid this one element, where a stylesheet hides a kind of element. */
function isHiddenByHand(element: Element): boolean {
  return element.attribs.style !== undefined || element.attribs.hidden !== undefined || hasHidingClass(element);
}

function isQuestion(element: Element): boolean {
  return /^(?:h[2-6]|dt)$/.test(element.name) || looksLikeQuestion(element);
}

/** Whether it is all that stands under a title, which would be a title of nothing unless a click showed it. */
function isOnlyAnswer(element: Element, before: Element | undefined): boolean {
  if (!before || !isQuestion(before) || isHiddenByHand(element)) return false;
  let after = element.next;
  while (after && !textContent(after).trim()) after = after.next;
  return after === null || (isTag(after) && isQuestion(after));
}

/** Whether it is a short notice whose name says that it follows a sent form, such as `#confirmModal`. */
function isReceipt(element: Element): boolean {
  if (!/success|thank|confirm/i.test(selectorsOf(element).join())) return false;
  return oneLine(textContent(element)).length < MAX_RECEIPT_LENGTH && !containsForm(element);
}

function containsForm(element: Element): boolean {
  return element.name === "form" || hasDescendant(element, /^form$/);
}

/** The nearest element before this one that has text. */
function elementBefore(element: Element): Element | undefined {
  for (let before = element.prev; before; before = before.prev) {
    if (textContent(before).trim()) return isTag(before) ? before : undefined;
  }
  return undefined;
}

/** Whether the element comes right after a button, or a heading that holds one, as an answer does after its question. */
function followsToggle(element: Element): boolean {
  const before = elementBefore(element);
  if (!before) return false;
  const label = textContent(before).trim();
  return (
    isToggle(before) || descendants(before).some((inner) => isToggle(inner) && textContent(inner).trim() === label)
  );
}

const MAX_TABS = 30;

/** Whether its parent comes right after a bar that has one button for each of the parent's blocks. */
function hasTabInBar({ parent }: Element): boolean {
  if (!parent || !isTag(parent) || parent.children.length > MAX_TABS * 3) return false;
  const tabs = elementBefore(parent)?.children.filter(isContent) ?? [];
  const isTab = (tab: Element): boolean => isToggle(tab) || tab.children.filter(isTag).some(isToggle);
  return tabs.length > 1 && tabs.length === parent.children.filter(isContent).length && tabs.every(isTab);
}

interface ShownChildren {
  readonly classes: ReadonlySet<string>;
  readonly names: readonly string[];
}

/** Decides which hidden elements a visitor can still get to see. */
class PanelFinder {
  readonly #root: ParentNode;
  readonly #targets: ReadonlySet<Element>;
  readonly #isHidden: (element: Element) => boolean;
  readonly #styles: PageStyles;
  readonly #hasScripts: boolean;
  readonly #shownChildren = new Map<ParentNode, ShownChildren>();
  readonly #scripted: ReadonlySet<string>;
  #pageLength: number | undefined;

  constructor(
    root: ParentNode,
    elements: readonly Element[],
    styles: PageStyles,
    targets: Iterable<Element>,
    scripted: ReadonlySet<string>,
  ) {
    this.#scripted = scripted;
    this.#root = root;
    this.#styles = styles;
    this.#targets = new Set(targets);
    this.#hasScripts = elements.some(isScript);
    this.#isHidden = (element) => hiddenWidthsOf(element, styles.get(element)) === ALL_WIDTHS;
  }

  isPanel(element: Element): boolean {
    const { name, attribs } = element;
    if (name === "dialog" || /^(?:tabpanel|dialog|alertdialog)$/.test(attribs.role ?? "")) return true;
    if (this.#targets.has(element) || attribs.popover !== undefined || attribs["x-show"] !== undefined) return true;
    // What a form says after it has been sent is not true yet, however a script would show it.
    const before = elementBefore(element);
    const isFormMessage = before?.name === "form" || closest(element, (outer) => outer.name === "form") !== undefined;
    if (isFormMessage && !containsForm(element) && !hasDescendant(element, /^(?:input|select|textarea)$/)) return false;
    if (followsToggle(element)) return true;
    if (isReceipt(element)) return false;
    if (this.#styles.get(element)?.hasOpenState && before) return true;
    if (!this.#hasScripts) return false;
    if (this.#isShownByScript(element) || isOnlyAnswer(element, before) || hasTabInBar(element)) return true;
    return looksLikePanel(element) || this.#isOneOfSeries(element) || this.#holdsThePage(element);
  }

  #isShownByScript(element: Element): boolean {
    const attributes = Object.keys(element.attribs).filter((name) => /^(?:data-|lang$)/.test(name));
    const selectors = [
      ...selectorsOf(element).filter((selector) => !/^\.(?:hidden|hide|d-none)$/.test(selector)),
      ...attributes.map((name) => `[${name}]`),
    ];
    return selectors.some((selector) => this.#scripted.has(selector)) && !STATUS_NAMES.test(selectors.join());
  }

  /** Whether a sibling of the same kind is showing, as one slide of several is. */
  #isOneOfSeries(element: Element): boolean {
    const { parent, name, attribs } = element;
    if (!parent || !/^(?:div|section|li|article|figure|p)$/.test(name)) return false;
    if (hasHidingClass(element)) return false;
    const shown = this.#shownIn(parent);
    const [kind] = attribs.class?.trim().split(/\s+/) ?? [];
    if (kind) return shown.classes.has(kind);
    // Slides with no class are hidden by one rule of the stylesheet, which spares only the first.
    return !isHiddenByHand(element) && shown.names.length === 1 && shown.names[0] === name;
  }

  #shownIn(parent: ParentNode): ShownChildren {
    let shown = this.#shownChildren.get(parent);
    if (!shown) {
      const children = parent.children.filter(isTag).filter((child) => !this.#isHidden(child));
      const classes = new Set(children.flatMap((child) => child.attribs.class?.split(/\s+/) ?? []));
      shown = { classes, names: children.map(({ name }) => name) };
      this.#shownChildren.set(parent, shown);
    }
    return shown;
  }

  /** Whether it wraps most of the page, which a script shows once everything has loaded. */
  #holdsThePage(element: Element): boolean {
    if (/^(?:html|body|main)$/.test(element.name) || hasDescendant(element, /^main$/)) return true;
    if (!hasDescendant(element, /^h[12]$/)) return false;
    this.#pageLength ??= oneLine(this.#root.children.map(textContent).join("")).length;
    return oneLine(textContent(element)).length > this.#pageLength * 0.6;
  }
}

function hiddenWidthsOf(element: Element, style: Style | undefined): Widths {
  if (!style) return 0;
  // Animation libraries keep an element invisible until it scrolls into view.
  const isAnimated =
    style.invisibleAt !== 0 &&
    (looksAnimated(element) ||
      Object.entries(element.attribs).some(
        ([name, value]) => name.startsWith("data-") && /anim|aos|reveal/i.test(name + value),
      ));
  return style.undisplayedAt | (isAnimated ? 0 : style.invisibleAt);
}

/**
 * An element is hidden only if it is so at every width, and nothing on the page would show it. `scripted` holds the
 * selectors that the page's scripts change.
 */
export function visibilityOf(
  root: ParentNode,
  elements: readonly Element[],
  styles: PageStyles,
  scripted: ReadonlySet<string> = new Set(),
): Visibility {
  const targets = targetsOfControls(elements);
  const finder = new PanelFinder(root, elements, styles, targets.values(), scripted);
  const hidden = new Map<Element, string>();
  const panels = new Set<Element>();
  const responsive: Element[] = [];

  const visit = (parent: ParentNode, outerWidths: Widths): void => {
    for (const element of parent.children) {
      if (!isTag(element) || NOT_IN_BODY.has(element.name)) continue;
      const ownWidths = hiddenWidthsOf(element, styles.get(element));
      let widths = outerWidths | ownWidths;
      if (NEVER_SHOWN.has(element.name)) {
        hidden.set(element, `browsers do not show <${element.name}>`);
        continue;
      }
      if (widths === ALL_WIDTHS) {
        if (!finder.isPanel(element)) {
          hidden.set(element, "it is hidden at every width, and no control shows it");
          continue;
        }
        panels.add(element);
        widths = outerWidths;
      } else if (widths !== outerWidths) responsive.push(element);
      if (!isOpaque(element)) visit(element, widths);
    }
  };
  visit(root, 0);
  return { hidden, panels, responsive, targets };
}
