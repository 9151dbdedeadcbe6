import { compile } from "css-select";
import { parse, type Selector, SelectorType } from "css-what";
import type { AnyNode, Element } from "domhandler";

/** A selector that is ready to be matched. */
export interface Matcher {
  /** An id as `#id`, a class as `.class`, a tag or `*`. Only an element that has it can match. */
  readonly key: string;
  readonly specificity: number;
  readonly pseudoElement?: "before" | "after";
  /** Whether it matches only after a visitor has done something, such as pointing at the element or ticking a box. */
  readonly needsAction: boolean;
  matches(element: Element): boolean;
}

const ACTION_PSEUDO_CLASSES = /^(?:hover|focus|focus-within|focus-visible|active|checked|target|open|popover-open)$/;
/** The words by which scripts mark a panel as open. */
const OPEN_STATE = /(?:^|[-_])(?:active|open|opened|show|shown|expanded|visible|current|selected|in)$/;
const OPEN_ATTRIBUTES = /^(?:open|aria-expanded|aria-selected|data-state|data-open)$/;
const ANY: Selector = { type: SelectorType.Universal, namespace: null };

function isClass(token: Selector): boolean {
  return token.type === SelectorType.Attribute && token.name === "class" && token.action === "element";
}

function isId(token: Selector): boolean {
  return token.type === SelectorType.Attribute && token.name === "id" && token.ignoreCase === "quirks";
}

function isAction(token: Selector): boolean {
  return token.type === SelectorType.Pseudo && ACTION_PSEUDO_CLASSES.test(token.name);
}

function isOpenState(token: Selector): boolean {
  if (token.type !== SelectorType.Attribute) return false;
  return isClass(token) ? OPEN_STATE.test(token.value) : OPEN_ATTRIBUTES.test(token.name);
}

function specificityOf(tokens: readonly Selector[]): number {
  const weightOf = (token: Selector): number => {
    if (isId(token)) return 1_000_000;
    if (token.type === SelectorType.Tag) return 1;
    if (token.type === SelectorType.Attribute) return 1000;
    if (token.type !== SelectorType.Pseudo || token.name === "where") return 0;
    return Array.isArray(token.data) ? Math.max(...token.data.map(specificityOf)) : 1000;
  };
  return tokens.reduce((total, token) => total + weightOf(token), 0);
}

/** The part of a selector after its last combinator, which describes the element itself. */
function subjectOf(tokens: readonly Selector[]): Selector[] {
  const lastCombinator = tokens.findLastIndex(({ type }) => /^(?:descendant|child|adjacent|sibling)$/.test(type));
  return tokens.slice(lastCombinator + 1);
}

function keyOf(tokens: readonly Selector[]): string {
  const subject = subjectOf(tokens);
  const attributes = subject.filter((token) => token.type === SelectorType.Attribute);
  const id = attributes.find(isId);
  if (id) return `#${id.value}`;
  const className = attributes.find(isClass);
  if (className) return `.${className.value}`;
  return subject.find((token) => token.type === SelectorType.Tag)?.name.toLowerCase() ?? "*";
}

function toMatcher(tokens: Selector[], isAssumed: (token: Selector) => boolean): Matcher | undefined {
  const pseudoElement = tokens.find((token) => token.type === SelectorType.PseudoElement)?.name;
  if (pseudoElement !== undefined && pseudoElement !== "before" && pseudoElement !== "after") return undefined;
  const tested = tokens.map((token) => (isAssumed(token) || token.type === SelectorType.PseudoElement ? ANY : token));
  let test: ((element: Element) => boolean) | undefined;
  return {
    key: keyOf(tested),
    specificity: specificityOf(tokens),
    pseudoElement,
    needsAction: tokens.some(isAssumed),
    // Most rules never meet an element with their key, so they are compiled only when one does.
    matches: (element) => {
      test ??= compileOrNever(tested);
      return test(element);
    },
  };
}

function compileOrNever(tokens: Selector[]): (element: Element) => boolean {
  try {
    // Without the cache, a matcher keeps nothing from one page for the next.
    return compile<AnyNode, Element>([[...tokens]], { cacheResults: false, relativeSelector: false });
  } catch {
    // A browser also ignores a rule whose selector it does not know.
    return () => false;
  }
}

function tokensOf(selector: string): Selector[] | undefined {
  try {
    return parse(selector)[0];
  } catch {
    return undefined;
  }
}

export function matcherFor(selector: string): Matcher | undefined {
  const tokens = tokensOf(selector);
  // A framework removes its "cloak" attribute as soon as it starts.
  if (!tokens || /cloak\]/.test(selector)) return undefined;
  return toMatcher(tokens, isAction);
}

/** For a selector such as `.question.open .answer`: what it would match once a script had opened the panel. */
export function openStateMatcherFor(selector: string): Matcher | undefined {
  const tokens = tokensOf(selector);
  const matcher = tokens?.some(isOpenState) ? toMatcher(tokens, isOpenState) : undefined;
  // A selector that names only the state, such as `.show`, says nothing about any particular element.
  return matcher?.key === "*" ? undefined : matcher;
}
