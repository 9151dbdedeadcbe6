// People write one number in many ways: 1500, 1,500 and 1 500, or 020 7946 0123 and 020-7946-0123.

/** The digits of Western, Arabic and Persian text. */
const DIGIT = "[0-9٠-٩۰-۹]";
/** Groups with no space between them, as in 1,500 or 9:30. */
const TIGHT_GROUPS = new RegExp(`${DIGIT}{1,4}(?:[,.'’:٬٫]${DIGIT}{1,3}){1,6}(?!${DIGIT})`, "y");
/** Groups as in a phone number, or in 1 500 000. */
const SPACED_GROUPS = new RegExp(`${DIGIT}{1,6}(?:(?:\\)? |[-./)])\\(?${DIGIT}{1,8}){1,5}(?!${DIGIT})`, "y");

const THOUSANDS = /^([1-9]\d{0,2}(?:,\d\d)*(?:[,.'’٬ ]\d{3})+)(?:[.,٫](\d{1,2}))?$/;
const DECIMAL_OR_TIME = /^(\d+)[.,:٫](\d+)$/;
const MIN_PHONE_DIGITS = 6;
const COUNTRY_CODE = /^(?:00)?[1-9]\d{0,2}[ (-]/;
/** A phone number with its area code, and perhaps the 0 that is dialled before it at home. */
const NATIONAL_NUMBER = /^0?([1-9]\d{7,10})$/;

export function isDigit(unit: number): boolean {
  return (unit >= 0x30 && unit <= 0x39) || (unit >= 0x660 && unit <= 0x669) || (unit >= 0x6f0 && unit <= 0x6f9);
}

/** Finds the numbers of one text that run on past the end of a word. */
export class GroupedNumbers {
  readonly #text: string;
  /** For each pattern, where its last match ended. No number begins inside another of its kind. */
  readonly #ends = [0, 0];

  constructor(text: string) {
    this.#text = text;
  }

  visitFrom(start: number, wordEnd: number, visit: (start: number, end: number) => void): void {
    for (const [index, pattern] of [TIGHT_GROUPS, SPACED_GROUPS].entries()) {
      pattern.lastIndex = start;
      if (start < (this.#ends[index] ?? 0) || !pattern.test(this.#text)) continue;
      this.#ends[index] = pattern.lastIndex;
      if (pattern.lastIndex > wordEnd) visit(start, pattern.lastIndex);
    }
  }
}

/** Whether a folded word is only digits and what stands between them. */
export function isGroupedNumber(spelling: string): boolean {
  return /^\d+(?:[^\p{L}\d_]{1,3}\d+)+$/u.test(spelling);
}

/** 020 7946 0123 is +44 20 7946 0123 from abroad, so both get the term 2079460123. */
export function withoutTrunkPrefix(digits: string): string[] {
  return digits.startsWith("0") ? (NATIONAL_NUMBER.exec(digits)?.slice(1) ?? []) : [];
}

function phoneTerms(spelling: string, digits: string): string[] {
  const afterCode = spelling.replace(COUNTRY_CODE, "").replace(/\D/g, "");
  return [digits, ...(NATIONAL_NUMBER.exec(afterCode)?.slice(1) ?? [])];
}

/** The terms that all ways of writing a grouped number share. `1.500` has two, since it may be 1500 or a decimal. */
export function numberTerms(spelling: string): string[] {
  const digits = spelling.replace(/\D/g, "");
  const terms = new Set<string>();
  const [, whole, fraction] = THOUSANDS.exec(spelling) ?? [];
  if (whole) terms.add(whole.replace(/\D/g, ""));
  if (whole && fraction) terms.add(`${whole.replace(/\D/g, "")}.${fraction}`);
  if (DECIMAL_OR_TIME.test(spelling)) terms.add(spelling.replace(DECIMAL_OR_TIME, "$1.$2"));
  else if (/^[\d.-]+$/.test(spelling)) terms.add(spelling);
  if (!whole && digits.length >= MIN_PHONE_DIGITS) for (const term of phoneTerms(spelling, digits)) terms.add(term);
  return [...terms];
}
