import type { Element } from "domhandler";
import { intern } from "../html/intern.ts";
import { ALWAYS, bothConditions, type Condition, type Widths } from "./media-queries.ts";
import { type Matcher, matcherFor, openStateMatcherFor } from "./selectors.ts";
import { type Declaration, type Property, parseInlineStyle, type Rule, type Stylesheet } from "./stylesheet.ts";

/** What a page's CSS does to one element, where that changes what it says. */
export interface Style {
  /** The widths at which it has `display: none`. */
  readonly undisplayedAt: Widths;
  /** The widths at which it has `visibility: hidden`. */
  readonly invisibleAt: Widths;
  /** Whether a rule would show it once a script had marked it, or a wrapper of it, as open. */
  readonly hasOpenState: boolean;
  /** The winning value of each property in a wide window. */
  readonly values: Partial<Record<Property, string>>;
  /** The `content` of its `::before` and `::after`, as written. */
  readonly before?: string;
  readonly after?: string;
}

/** A stylesheet as one page uses it. */
export interface AppliedSheet {
  readonly sheet: Stylesheet;
  readonly condition: Condition;
}

interface IndexedRule {
  readonly rule: Rule;
  readonly matcher: Matcher;
  readonly order: number;
  readonly isOpenState: boolean;
}

/** A declaration that applies to an element. `rank` holds what the cascade compares, most important first. */
interface Candidate extends Declaration, Condition {
  readonly rank: readonly number[];
}

/** A rule with its place in one page's cascade. */
interface PageRule extends Pick<IndexedRule, "matcher" | "isOpenState"> {
  readonly candidates: readonly Candidate[];
}

/** Elements with the same tag, id and classes can match the same rules, and a site has few such kinds. */
interface Kind {
  readonly rules: readonly PageRule[];
  /** The style that results from each choice of those rules, by their indexes. */
  readonly styles: Map<string, Style | undefined>;
}

/** How many kinds, rules and styles a cascade remembers. */
const MAX_KEPT = 20_000;
const WIDE_WINDOW: Widths = 1 << 15;
const INLINE_RANK = [2, 0, 0, 0];

/** An index is derived from its stylesheet alone, so keeping it changes no result. */
const indexes = new WeakMap<Stylesheet, Map<string, IndexedRule[]>>();

function shows({ property, value }: Declaration): boolean {
  return (property === "display" && value !== "none") || (property === "visibility" && value === "visible");
}

function indexOf(sheet: Stylesheet): Map<string, IndexedRule[]> {
  const known = indexes.get(sheet);
  if (known) return known;
  const index = new Map<string, IndexedRule[]>();
  const add = (rule: Rule, order: number, matcher: Matcher | undefined, isOpenState: boolean): void => {
    if (!matcher) return;
    const rules = index.get(matcher.key) ?? [];
    rules.push({ rule, matcher, order, isOpenState });
    index.set(matcher.key, rules);
  };
  for (const [order, rule] of sheet.rules.entries()) {
    add(rule, order, matcherFor(rule.selector), false);
    if (rule.declarations.some(shows)) add(rule, order, openStateMatcherFor(rule.selector), true);
  }
  indexes.set(sheet, index);
  return index;
}

function keysOf({ name, attribs }: Element): string[] {
  const keys = ["*", name];
  if (attribs.id) keys.push(`#${attribs.id}`);
  for (const className of attribs.class?.split(/\s+/) ?? []) keys.push(`.${className}`);
  return keys;
}

function strongestFirst(first: Candidate, second: Candidate): number {
  if (first.isImportant !== second.isImportant) return first.isImportant ? -1 : 1;
  const differing = first.rank.findIndex((value, position) => value !== second.rank[position]);
  return (second.rank[differing] ?? 0) - (first.rank[differing] ?? 0);
}

/** Where the winner has one of the `hiding` values. A rule that holds only sometimes can show an element, but never hide it. */
function hiddenWidths(candidates: readonly Candidate[], property: Property, hiding: readonly string[]): Widths {
  let decided = 0;
  let hidden = 0;
  for (const candidate of candidates) {
    if (candidate.property !== property) continue;
    const hides = hiding.includes(candidate.value);
    if (hides && !candidate.isCertain) continue;
    if (hides) hidden |= candidate.widths & ~decided;
    decided |= candidate.widths;
  }
  return hidden;
}

function winningValues(candidates: readonly Candidate[]): Style["values"] {
  const values: Style["values"] = {};
  for (const { property, value, widths, isCertain } of candidates) {
    if (isCertain && widths & WIDE_WINDOW) values[property] ??= value;
  }
  return values;
}

/** What the element's own attributes declare. The `hidden` attribute always wins, since that is what its author meant. */
function ownCandidates({ attribs }: Element): Candidate[] {
  const own = parseInlineStyle(attribs.style ?? "").map((declaration, order) => ({
    ...declaration,
    ...ALWAYS,
    rank: [...INLINE_RANK, order],
  }));
  if (attribs.hidden === undefined || attribs.hidden === "until-found") return own;
  return [...own, { property: "display", value: "none", isImportant: true, ...ALWAYS, rank: INLINE_RANK }];
}

function rulesFor(element: Element, sheets: readonly AppliedSheet[]): PageRule[] {
  return sheets.flatMap(({ sheet, condition }, sheetOrder) => {
    const index = indexOf(sheet);
    const rules = keysOf(element).flatMap((key) => index.get(key) ?? []);
    return rules.map(({ rule, matcher, order, isOpenState }) => {
      const { widths, isCertain } = bothConditions(condition, rule.condition);
      const candidates = rule.declarations.map((declaration, position) => ({
        ...declaration,
        widths,
        isCertain: isCertain && !matcher.needsAction,
        rank: [Number(!rule.isLayered), matcher.specificity, sheetOrder, order, position],
      }));
      return { matcher, isOpenState, candidates };
    });
  });
}

function styleFrom(matching: readonly PageRule[], own: readonly Candidate[]): Style | undefined {
  const found = { self: [...own], before: [] as Candidate[], after: [] as Candidate[] };
  for (const { matcher, isOpenState, candidates } of matching) {
    if (!isOpenState) found[matcher.pseudoElement ?? "self"].push(...candidates);
  }
  if (found.self.length + found.before.length + found.after.length === 0) return undefined;
  for (const candidates of Object.values(found)) candidates.sort(strongestFirst);
  return {
    undisplayedAt: hiddenWidths(found.self, "display", ["none"]),
    invisibleAt: hiddenWidths(found.self, "visibility", ["hidden", "collapse"]),
    hasOpenState: matching.some(({ matcher, isOpenState }) => isOpenState && !matcher.pseudoElement),
    values: winningValues(found.self),
    before: generatedContent(found.before),
    after: generatedContent(found.after),
  };
}

/** Works out the styles of elements under one list of stylesheets. What it keeps is derived from those alone. */
export class Cascade {
  readonly #sheets: readonly AppliedSheet[];
  readonly #styledIds: ReadonlySet<string>;
  /** By tag and then by classes. */
  readonly #kinds = new Map<string, Map<string, Kind>>();
  #size = 0;

  constructor(sheets: readonly AppliedSheet[]) {
    this.#sheets = sheets;
    const keys = sheets.flatMap(({ sheet }) => [...indexOf(sheet).keys()]);
    this.#styledIds = new Set(keys.filter((key) => key.startsWith("#")).map((key) => key.slice(1)));
  }

  /** Returns nothing for an element that no rule of interest touches, as most are. */
  styleOf(element: Element): Style | undefined {
    const { rules, styles } = this.#kindOf(element);
    let matched = "";
    for (let index = 0; index < rules.length; index++)
      if (rules[index]?.matcher.matches(element)) matched += `${index} `;
    const hasOwn = element.attribs.style !== undefined || element.attribs.hidden !== undefined;
    if (!hasOwn && !matched) return undefined;
    if (!hasOwn && styles.has(matched)) return styles.get(matched);
    const matching = rules.filter(({ matcher }) => matcher.matches(element));
    const style = styleFrom(matching, ownCandidates(element));
    if (!hasOwn) {
      styles.set(matched, style);
      this.#size++;
    }
    return style;
  }

  #kindOf(element: Element): Kind {
    if (this.#size > MAX_KEPT) {
      this.#kinds.clear();
      this.#size = 0;
    }
    const { id, class: classes = "" } = element.attribs;
    const tag = id && this.#styledIds.has(id) ? intern(`${element.name}#${id}`) : element.name;
    let byClasses = this.#kinds.get(tag);
    if (!byClasses) {
      byClasses = new Map();
      this.#kinds.set(tag, byClasses);
    }
    let kind = byClasses.get(classes);
    if (!kind) {
      kind = { rules: rulesFor(element, this.#sheets), styles: new Map() };
      byClasses.set(classes, kind);
      this.#size += 1 + kind.rules.length;
    }
    return kind;
  }
}

function generatedContent(candidates: readonly Candidate[]): string | undefined {
  const { content, display } = winningValues(candidates);
  return display === "none" ? undefined : content;
}
