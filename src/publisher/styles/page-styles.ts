import type { Element } from "domhandler";
import { DomUtils } from "htmlparser2";
import { LRUCache } from "lru-cache";
import { closest } from "../html/tree.ts";
import { type AppliedSheet, Cascade, type Style } from "./cascade.ts";
import { frameworkAt } from "./frameworks.ts";
import { ALWAYS, bothConditions, type Condition, conditionOfMedia } from "./media-queries.ts";
import { parseStylesheet, type Stylesheet } from "./stylesheet.ts";

/** Finds a stylesheet by an address that is relative to the page, or else to the stylesheet at `from`. */
export type FindStylesheet = (address: string, from?: string) => { address: string; sheet: Stylesheet } | undefined;

/** The style of each element that has one. */
export type PageStyles = ReadonlyMap<Element, Style>;

const MAX_IMPORTS = 100;

/** Most sites repeat the same `<style>` on every page. A result depends on its text alone, so keeping it changes nothing. */
const parsedStyleElements = new LRUCache<string, Stylesheet>({
  maxSize: 8 * 1024 * 1024,
  sizeCalculation: (_sheet, css) => css.length + 1,
  memoMethod: (css) => parseStylesheet(css),
});

export function isStylesheetLink({ name, attribs }: Element): boolean {
  const relations = attribs.rel?.toLowerCase().split(/\s+/) ?? [];
  if (name !== "link" || relations.includes("alternate") || attribs.disabled !== undefined) return false;
  // A preloaded stylesheet is turned on by its `onload`.
  return relations.includes("stylesheet") || (attribs.as === "style" && attribs.onload !== undefined);
}

/** The stylesheets that a page uses, in the order of the cascade. */
export function sheetsOf(elements: readonly Element[], find: FindStylesheet): AppliedSheet[] {
  const sheets: AppliedSheet[] = [];
  let imported = 0;
  const add = (sheet: Stylesheet, address: string | undefined, condition: Condition): void => {
    for (const inner of sheet.imports) {
      const found = ++imported <= MAX_IMPORTS ? find(inner.address, address) : undefined;
      if (found) add(found.sheet, found.address, bothConditions(condition, inner.condition));
    }
    if (sheet.rules.length > 0 && condition.widths !== 0) sheets.push({ sheet, condition });
  };
  for (const element of elements) {
    if (element.name !== "style" && element.name !== "link" && element.name !== "script") continue;
    if (closest(element, ({ name }) => name === "noscript" || name === "template")) continue;
    const { media, onload, href = "", src } = element.attribs;
    // `media="print"` with an `onload` is a common way to load a stylesheet without blocking the page.
    const condition = onload === undefined ? conditionOfMedia(media) : ALWAYS;
    if (element.name === "style") add(parsedStyleElements.memo(DomUtils.textContent(element)), undefined, condition);
    const found = isStylesheetLink(element) ? find(href) : undefined;
    if (found) add(found.sheet, found.address, condition);
    const framework = found ? undefined : frameworkAt(src ?? href);
    if (framework) add(framework, undefined, condition);
  }
  return sheets;
}

function isSameSheet(first: AppliedSheet, second: AppliedSheet | undefined): boolean {
  const { widths, isCertain } = first.condition;
  return (
    first.sheet === second?.sheet && widths === second.condition.widths && isCertain === second.condition.isCertain
  );
}

/** Most pages of a site have the same stylesheets as the page before, and so can share its cascade. */
let latest: { readonly sheets: readonly AppliedSheet[]; readonly cascade: Cascade } | undefined;

function cascadeFor(sheets: readonly AppliedSheet[]): Cascade {
  const known = latest?.sheets;
  const isSame = known?.length === sheets.length && sheets.every((sheet, index) => isSameSheet(sheet, known[index]));
  if (!latest || !isSame) latest = { sheets, cascade: new Cascade(sheets) };
  return latest.cascade;
}

/** Selectors depend on the tree, so this must come before any change to it. */
export function computeStyles(elements: readonly Element[], sheets: readonly AppliedSheet[]): PageStyles {
  const styles = new Map<Element, Style>();
  const cascade = cascadeFor(sheets);
  for (const element of elements) {
    const style = cascade.styleOf(element);
    if (style) styles.set(element, style);
  }
  return styles;
}
