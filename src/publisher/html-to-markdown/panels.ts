import { type Element, isTag, type ParentNode } from "domhandler";
import { DomUtils } from "htmlparser2";
import { oneLine } from "../../core/text.ts";
import { BLOCK_ELEMENTS, childElements, isContent, names } from "../html/elements.ts";
import { newElement, newText } from "../html/nodes.ts";
import { asNavigation, noteReplacement } from "../html/placement.ts";
import { closest, descendants, padWithSpaces, removeElement, textContent } from "../html/tree.ts";
import { type ElementsById, isToggle } from "../styles/controls.ts";
import type { Visibility } from "../styles/visibility.ts";
import { hasWords } from "./icon-buttons.ts";

// Tabs and accordions show one panel at a time. The copy has them all, each under its own label.

type PanelsAndTargets = Pick<Visibility, "panels" | "targets">;

const TAB_BARS = names("div section ul nav menu");

/** Moves a tab's words to the top of its panel. */
function labelPanel(panel: Element, tab: Element | undefined): void {
  const label = newText(oneLine((tab && textContent(tab)) || (tab ?? panel).attribs["aria-label"] || ""));
  if (tab) {
    noteReplacement(tab, label);
    removeElement(tab, asNavigation("it is a tab"));
  }
  if (!label.data) return;
  const summary = newElement("summary");
  DomUtils.appendChild(summary, label);
  DomUtils.prependChild(panel, summary);
}

function isTabPanel({ attribs }: Element): boolean {
  return attribs.role === "tabpanel";
}

/** The panels that follow a list of tabs, or a wrapper of that list. */
function panelsAfter(list: Element, count: number): Element[] {
  const found: Element[] = [];
  for (let from: ParentNode | null = list; from && isTag(from) && found.length === 0; from = from.parent) {
    for (let next = from.next; next && found.length < count; next = next.next) {
      if (!isTag(next)) continue;
      found.push(...(isTabPanel(next) ? [next] : descendants(next, (inner) => !isTabPanel(inner)).filter(isTabPanel)));
    }
  }
  return found;
}

function expandAriaTabs(list: Element, byId: ElementsById): void {
  const tabs = descendants(list).filter(({ attribs }) => attribs.role === "tab");
  const nearby = panelsAfter(list, tabs.length);
  const panels = tabs.map((tab, index) => {
    const named = byId.get(tab.attribs["aria-controls"] ?? "");
    if (named && nearby.includes(named)) return named;
    const labelled = nearby.find(({ attribs }) => tab.attribs.id && attribs["aria-labelledby"] === tab.attribs.id);
    return labelled ?? nearby[index] ?? named;
  });
  for (const [index, panel] of panels.entries()) if (panel) labelPanel(panel, tabs[index]);
}

/** Handles tabs that need no script: radio buttons, then their labels, then as many panels. */
function expandRadioTabs(first: Element, byId: ElementsById): void {
  const bar = first.parent;
  if (byId.get(first.attribs.for ?? "")?.attribs.type !== "radio" || !bar || !isTag(bar)) return;
  if (closest(bar, ({ name }) => name === "form")) return;
  const labels = childElements(bar, "label");
  const panels = DomUtils.nextElementSibling(bar)?.children.filter(isContent) ?? [];
  const hasOnlyTabs = bar.children.filter(isContent).every(({ name }) => name === "label" || name === "input");
  if (panels.length !== labels.length || !hasOnlyTabs) return;
  for (const [index, panel] of panels.entries()) labelPanel(panel, labels[index]);
}

/** The controls of a bar that has nothing else in it. Each may be wrapped, as in a list item. */
function tabsIn(bar: Element, { targets }: PanelsAndTargets): Element[] {
  const isTab = (element: Element): boolean => targets.has(element) || isToggle(element);
  const tabs: Element[] = [];
  for (const child of bar.children) {
    if (!textContent(child).trim()) continue;
    const tab = isTag(child) ? [child, ...child.children.filter(isTag)].find(isTab) : undefined;
    if (!tab || textContent(tab).trim() !== textContent(child).trim()) return [];
    tabs.push(tab);
  }
  return tabs;
}

/** The blocks after a bar, or inside the one wrapper that follows it, if there is one for each tab. */
function blocksAfter(bar: Element, count: number): Element[] {
  const following: Element[] = [];
  for (let next = bar.next; next && following.length < count; next = next.next)
    if (isContent(next)) following.push(next);
  const wrapped = following[0]?.children.filter(isContent) ?? [];
  const isOneKind = (blocks: readonly Element[]): boolean =>
    blocks.length === count &&
    new Set(blocks.map(({ name, attribs }) => name + attribs.class?.split(" ")[0])).size === 1;
  return [following, wrapped].find(isOneKind) ?? [];
}

function isSwitched(block: Element, { panels }: PanelsAndTargets): boolean {
  return panels.has(block) || "x-show" in block.attribs || "v-show" in block.attribs;
}

/** Handles tabs that have no bar: some buttons, and then as many panels. */
function expandLooseTabs(parent: Element, visibility: PanelsAndTargets): void {
  const children = parent.children.filter(isContent);
  const tabs = children.slice(0, children.length / 2);
  const panels = children.slice(children.length / 2);
  if (tabs.length < 2 || tabs.length !== panels.length || !tabs.every(isToggle) || panels.some(isToggle)) return;
  if (!panels.some((panel) => isSwitched(panel, visibility))) return;
  for (const [index, panel] of panels.entries()) labelPanel(panel, tabs[index]);
}

/** Handles tabs with no roles: a bar of controls, each of which names a panel or is matched with one by its position. */
function expandPlainTabs(bar: Element, visibility: PanelsAndTargets): void {
  const tabs = tabsIn(bar, visibility);
  if (tabs.length < 2) return;
  const named = tabs.flatMap((tab) => visibility.targets.get(tab) ?? []);
  const panels = new Set(named).size === tabs.length ? named : blocksAfter(bar, tabs.length);
  // Links to sections that all show at once are only an outline.
  const switchesPanels =
    panels.some((panel) => isSwitched(panel, visibility)) || (panels === named && tabs.every(isToggle));
  const areSiblings = new Set(panels.map(({ parent }) => parent)).size === 1;
  if (!switchesPanels || !areSiblings || !panels.every(isContent)) return;
  for (const [index, panel] of panels.entries()) labelPanel(panel, tabs[index]);
}

export function expandTabs(elements: readonly Element[], byId: ElementsById, visibility: PanelsAndTargets): void {
  for (const element of elements) {
    if (!element.parent) continue;
    const { name, attribs, children } = element;
    if (attribs.role === "tablist") expandAriaTabs(element, byId);
    else if (name === "label") expandRadioTabs(element, byId);
    // Most elements are passed over at once, since a bar of tabs is a small container.
    const isSmallContainer = children.length > 1 && children.length < 60 && TAB_BARS.has(name);
    if (!isSmallContainer || !mayHoldTabs(element, visibility)) continue;
    expandPlainTabs(element, visibility);
    expandLooseTabs(element, visibility);
  }
}

function mayHoldTabs({ children }: Element, { targets }: PanelsAndTargets): boolean {
  const first = children.find(isContent);
  return (
    first !== undefined &&
    [first, ...first.children.filter(isTag)].some((inner) => targets.has(inner) || isToggle(inner))
  );
}

/** A button keeps its words. One that stands before a block, as a question does before its answer, becomes that block's title. */
export function normalizeButton(button: Element): void {
  if (!hasWords(button) && !closest(button, ({ name }) => name === "td")) {
    removeElement(button, asNavigation("it is a control that shows only a symbol"));
    return;
  }
  const next = DomUtils.nextElementSibling(button);
  const isInTitle = closest(button, ({ name }) => /^(?:h[1-6]|dt|summary|p)$/.test(name)) !== undefined;
  const introducesBlock = next !== null && BLOCK_ELEMENTS.has(next.name) && textContent(next).trim() !== "";
  if (introducesBlock && !isInTitle && isToggle(button)) button.name = "summary";
  else padWithSpaces(button);
}
