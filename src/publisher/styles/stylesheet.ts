import type { AtRule, Container, Declaration as CssDeclaration } from "postcss";
import safeParse from "postcss-safe-parser";
import { ALWAYS, bothConditions, type Condition, conditionOfMedia, SOMETIMES } from "./media-queries.ts";

/** The properties that change what a page says, and not only how it looks. */
export type Property =
  | "display"
  | "visibility"
  | "text-decoration"
  | "white-space"
  | "list-style"
  | "content"
  | "vertical-align"
  | "float"
  | "position"
  | "background";

export interface Declaration {
  readonly property: Property;
  readonly value: string;
  readonly isImportant: boolean;
}

export interface Rule {
  readonly selector: string;
  readonly declarations: readonly Declaration[];
  readonly condition: Condition;
  /** Whether it is in a cascade layer, and so loses to any rule that is not. */
  readonly isLayered: boolean;
}

/** What matters of a CSS file, as plain data. */
export interface Stylesheet {
  readonly rules: readonly Rule[];
  /** The other files that it loads, by their addresses as written. */
  readonly imports: readonly { readonly address: string; readonly condition: Condition }[];
}

const PROPERTIES: ReadonlyMap<string, Property> = new Map([
  ["display", "display"],
  ["visibility", "visibility"],
  ["text-decoration", "text-decoration"],
  ["text-decoration-line", "text-decoration"],
  ["white-space", "white-space"],
  ["list-style", "list-style"],
  ["list-style-type", "list-style"],
  ["content", "content"],
  ["vertical-align", "vertical-align"],
  ["float", "float"],
  ["position", "position"],
  ["background", "background"],
  ["background-image", "background"],
]);
/** These are in most rules, and matter only with one kind of value, so the rest are not kept. */
const VALUES_THAT_MATTER: Partial<Record<Property, RegExp>> = {
  "vertical-align": /super|top/i,
  float: /right/i,
  position: /absolute/i,
  background: /url\(/i,
};
const MAY_MATTER =
  /display|visibility|text-decoration|white-space|list-style|content\s*:|@import|vertical-align|float|absolute|url\(/i;
/** Each level of nesting multiplies the length of a selector, so there is a limit. */
const MAX_SELECTOR_LENGTH = 4000;

/** A source map that the CSS names is never read. */
function parseCss(css: string): Container {
  return safeParse(css, { map: false }) as Container;
}

function declarationOf({ prop, value, important }: CssDeclaration): Declaration[] {
  const property = PROPERTIES.get(prop.toLowerCase());
  if (!property || VALUES_THAT_MATTER[property]?.test(value) === false) return [];
  return [
    { property, value: property === "content" ? value : value.trim().toLowerCase(), isImportant: Boolean(important) },
  ];
}

function declarationsIn(block: Container): Declaration[] {
  return (block.nodes ?? []).flatMap((node) => (node.type === "decl" ? declarationOf(node) : []));
}

/** Reads a `style` attribute. */
export function parseInlineStyle(style: string): Declaration[] {
  return MAY_MATTER.test(style) ? declarationsIn(parseCss(style)) : [];
}

/** Where a block of CSS stands: under which selectors and at-rules. */
interface Scope extends Omit<Rule, "selector" | "declarations"> {
  readonly selectors: readonly string[];
}

function nestedSelectors(outer: readonly string[], inner: readonly string[]): string[] {
  if (outer.length === 0) return [...inner];
  const parent = `:is(${outer.join(",")})`;
  return inner.map((selector) => (selector.includes("&") ? selector.replaceAll("&", parent) : `${parent} ${selector}`));
}

/** Returns nothing for an at-rule that holds no style rules, such as `@keyframes`. */
function scopeInside({ name, params }: AtRule, scope: Scope): Scope | undefined {
  switch (name.toLowerCase()) {
    case "media":
      return { ...scope, condition: bothConditions(scope.condition, conditionOfMedia(params)) };
    case "layer":
      return { ...scope, isLayered: true };
    case "supports":
    case "container":
    case "scope":
      return { ...scope, condition: bothConditions(scope.condition, SOMETIMES) };
    default:
      return undefined;
  }
}

function importOf({ params }: AtRule): Stylesheet["imports"] {
  const [, address, media] =
    /^(?:url\()?\s*["']?([^"')\s]+)["']?\s*\)?\s*(?:layer(?:\([^)]*\))?)?(.*)/is.exec(params) ?? [];
  return address ? [{ address, condition: conditionOfMedia(media) }] : [];
}

/** Reads CSS as a browser does, passing over whatever is malformed. */
export function parseStylesheet(css: string): Stylesheet {
  const rules: Rule[] = [];
  const imports: Stylesheet["imports"][number][] = [];
  const visit = (block: Container, scope: Scope): void => {
    const { selectors, condition, isLayered } = scope;
    if (condition.widths === 0 || selectors.some(({ length }) => length > MAX_SELECTOR_LENGTH)) return;
    const declarations = declarationsIn(block);
    if (declarations.length > 0) {
      for (const selector of selectors) rules.push({ selector, declarations, condition, isLayered });
    }
    for (const node of block.nodes ?? []) {
      if (node.type === "rule") visit(node, { ...scope, selectors: nestedSelectors(selectors, node.selectors) });
      if (node.type !== "atrule") continue;
      if (node.name.toLowerCase() === "import") imports.push(...importOf(node));
      const inside = scopeInside(node, scope);
      if (inside) visit(node, inside);
    }
  };
  if (MAY_MATTER.test(css)) visit(parseCss(css), { selectors: [], condition: ALWAYS, isLayered: false });
  return { rules, imports };
}
