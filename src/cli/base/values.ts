import { InvalidArgumentError } from "commander";

// Parsers for the values of options. Each failure makes a wrong call, with exit code 2.

export function wholeNumber(lowest: number, highest: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= lowest && Number(text) <= highest) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${lowest} to ${highest}.`);
  };
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** In milliseconds. */
export function duration(longest: string): (text: string) => number {
  const parse = (text: string): number => Number(/^\d+(?=[smhd]$)/.exec(text)?.[0]) * (UNIT_MS[text.slice(-1)] ?? 0);
  return (text) => {
    if (parse(text) > 0 && parse(text) <= parse(longest)) return parse(text);
    throw new InvalidArgumentError(`Give a time with its unit, such as 30s, 10m, 12h or 7d, up to ${longest}.`);
  };
}

export function databaseOption(): [flags: string, description: string] {
  return [
    "--database <file or URL>",
    "a SQLite file or a postgres:// URL (default: FOYER_DATABASE, else .foyer/gateway.db)",
  ];
}

export function databaseOf(given: string | undefined): string {
  return given || process.env.FOYER_DATABASE || ".foyer/gateway.db";
}

/** Without its final slash. */
export function webAddress(text: string): string {
  if (/^https?:\/\/[^\s?#@]+$/.test(text) && URL.canParse(text)) return text.replace(/\/+$/, "");
  throw new InvalidArgumentError("Give an address such as https://example.com, with no query or user name.");
}

/** A name or an IP address, as a URL would hold it but with no brackets. */
export function hostName(text: string): string {
  const url = `http://${/^[\da-f]*:[\da-f.:]+$/i.test(text) ? `[${text}]` : text}`;
  if (/^http:\/\/(?:[^\s/:@?#*,\\]+|\[[^\]]+\])$/.test(url) && URL.canParse(url))
    return new URL(url).hostname.replace(/^\[|\]$/g, "");
  throw new InvalidArgumentError("Give one name or IP address, with no scheme or port.");
}
