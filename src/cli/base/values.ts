import { InvalidArgumentError } from "commander";

// Parsers for the values of options. Each failure makes a wrong call, with exit code 2.

export function wholeNumber(lowest: number, highest: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= lowest && Number(text) <= highest) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${lowest} to ${highest}.`);
  };
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Returns a parser from a time such as `30s` or `7d` to milliseconds. */
export function duration(longest: string): (text: string) => number {
  const parse = (text: string): number => {
    const [, amount, unit = ""] = /^(\d+)([smhd])$/.exec(text) ?? [];
    return Number(amount) * (UNIT_MS[unit] ?? 0);
  };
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

export function databaseOf(flag: string | undefined): string {
  return flag || process.env.FOYER_DATABASE || ".foyer/gateway.db";
}

/** Parses an http(s) address, and removes its final slash. */
export function webAddress(text: string): string {
  if (/^https?:\/\/[^\s?#@]+$/.test(text) && URL.canParse(text)) return text.replace(/\/+$/, "");
  throw new InvalidArgumentError("Give an address such as https://example.com, with no query or user name.");
}

/** Parses a host name or an IP address, normalized as in a URL but with no brackets. */
export function hostName(text: string): string {
  const isIpv6 = /^[\da-f]*:[\da-f.:]+$/i.test(text);
  const url = isIpv6 ? `http://[${text}]` : `http://${text}`;
  if (/^http:\/\/(?:[^\s/:@?#*,\\]+|\[[^\]]+\])$/.test(url) && URL.canParse(url))
    return new URL(url).hostname.replace(/^\[|\]$/g, "");
  throw new InvalidArgumentError("Give one name or IP address, with no scheme or port.");
}

/** Parses the part of an action's name that comes before its first dot. */
export function prefixName(text: string): string {
  if (/^[a-z][a-z0-9_-]{0,31}$/.test(text) && text !== "mobius") return text;
  throw new InvalidArgumentError(
    "Give up to 32 lowercase letters, digits, _ and -, starting with a letter. mobius is reserved.",
  );
}

/** Parses a gateway's address, with or without its /mcp, into the address of its MCP endpoint. */
export function gatewayMcpAddress(text: string): URL {
  const query = /\?tools=search$/.exec(text)?.[0] ?? "";
  const base = webAddress(text.slice(0, text.length - query.length));
  const address = new URL(base + query);
  address.pathname = address.pathname.replace(/\/(?:mcp)?$/, "").concat("/mcp");
  return address;
}
