import type { Json } from "./json.ts";

// The closing quote is optional, so that text with an unfinished string is still read in one pass.
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;
const LONG_NUMBER = /\d{16}|\d[eE]\+?\d{3}/;

function isTooLarge(literal: string): boolean {
  const value = Number(literal);
  return /^-?\d+$/.test(literal) ? !Number.isSafeInteger(value) : !Number.isFinite(value);
}

/** Puts quotes round each number in JSON text that is too large for a double, such as a 64-bit id. */
export function quoteLargeNumbers(json: string): string {
  if (!LONG_NUMBER.test(json)) return json;
  return json.replace(STRING_OR_NUMBER, (token) =>
    !token.startsWith('"') && isTooLarge(token) ? `"${token}"` : token,
  );
}

/** Parses JSON, and keeps the digits of a number that is too large for a double, as a string. */
export function parseKeepingDigits(json: string): Json {
  return JSON.parse(quoteLargeNumbers(json));
}
