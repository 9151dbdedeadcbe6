/** The window widths at which styles are worked out. They lie between the breakpoints that sites commonly use. */
const WIDTHS = [320, 375, 450, 520, 590, 620, 700, 768, 800, 880, 940, 1000, 1050, 1150, 1240, 1350, 1450, 1700, 2000];
const PIXELS_PER_EM = 16;

/** A set of those widths, with one bit for each. */
export type Widths = number;

export const ALL_WIDTHS: Widths = 2 ** WIDTHS.length - 1;

/** When a rule applies. */
export interface Condition {
  readonly widths: Widths;
  /** False if it also depends on something other than width, such as a dark theme or a pointer over the element. */
  readonly isCertain: boolean;
}

export const ALWAYS: Condition = { widths: ALL_WIDTHS, isCertain: true };
export const SOMETIMES: Condition = { widths: ALL_WIDTHS, isCertain: false };

export function bothConditions(first: Condition, second: Condition): Condition {
  return { widths: first.widths & second.widths, isCertain: first.isCertain && second.isCertain };
}

function widthsWhere(test: (width: number) => boolean): Condition {
  return {
    widths: WIDTHS.reduce((bits, width, index) => (test(width) ? bits | (1 << index) : bits), 0),
    isCertain: true,
  };
}

function pixelsOf(length: string): number {
  const [, amount, unit] = /^([\d.]+)(px|r?em)?$/.exec(length) ?? [];
  return Number(amount) * (unit?.endsWith("em") ? PIXELS_PER_EM : 1);
}

function compare(left: number, operator: string, right: number): boolean {
  if (left === right) return operator.endsWith("=");
  return operator.startsWith(left < right ? "<" : ">");
}

/** Reads one part of a query, such as `screen`, `(min-width: 40em)` or `(400px <= width < 700px)`. */
function conditionOfPart(part: string): Condition {
  if (part === "screen" || part === "all") return ALWAYS;
  if (part === "print" || part === "speech") return { widths: 0, isCertain: true };
  const range = part
    .replace(/[()\s]/g, "")
    .replace(/^min-(?:device-)?width:/, "width>=")
    .replace(/^max-(?:device-)?width:/, "width<=");
  const terms = range.split(/[<>]=?/);
  const operators = range.match(/[<>]=?/g) ?? [];
  const isAboutWidth = terms.includes("width") && terms.every((term) => term === "width" || pixelsOf(term) >= 0);
  if (!isAboutWidth) return SOMETIMES;
  return widthsWhere((width) => {
    const values = terms.map((term) => (term === "width" ? width : pixelsOf(term)));
    return operators.every((operator, index) => compare(values[index] ?? 0, operator, values[index + 1] ?? 0));
  });
}

function conditionOfQuery(query: string): Condition {
  const parts = query.replace(/^(?:not|only)\b\s*/, "").split(/\s*\band\b\s*/);
  const condition = parts.map(conditionOfPart).reduce(bothConditions);
  if (!/^not\b/.test(query)) return condition;
  return condition.isCertain ? { widths: ALL_WIDTHS & ~condition.widths, isCertain: true } : SOMETIMES;
}

/** When a list of media queries holds, on a screen. */
export function conditionOfMedia(media: string | undefined): Condition {
  if (!media?.trim()) return ALWAYS;
  const queries = media.split(",").map((query) => conditionOfQuery(query.trim().toLowerCase()));
  const possible = queries.filter(({ widths }) => widths !== 0);
  return {
    widths: possible.reduce((bits, { widths }) => bits | widths, 0),
    isCertain: possible.every(({ isCertain }) => isCertain),
  };
}
