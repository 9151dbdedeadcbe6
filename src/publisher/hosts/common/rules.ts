import { decodePath, INDEX_FOLDER, linkTo } from "../../../format/paths.ts";
import type { Deploy } from "./host.ts";

/** Headers for the paths that match a pattern, in which `*` stands for anything. */
export interface HeaderRule {
  readonly pattern: string;
  readonly headers: Readonly<Record<string, string>>;
}

export interface RedirectRule {
  readonly from: string;
  readonly to: string;
}

/** Files that are never pages, and so never need the function. */
export const STATIC_PATTERNS = [
  "/_mira/*",
  ...[
    "md",
    "txt",
    "json",
    "xml",
    "css",
    "js",
    "png",
    "jpg",
    "jpeg",
    "webp",
    "avif",
    "gif",
    "svg",
    "ico",
    "woff2",
    "pdf",
    "mp4",
  ].map((extension) => `/*.${extension}`),
];

/** These are safe for any site. Stricter ones would break embedded maps, PDFs and payment windows. */
const SECURITY_HEADERS = {
  "X-Content-Type-Options": "nosniff",
  "X-Frame-Options": "SAMEORIGIN",
  "Content-Security-Policy": "frame-ancestors 'self'; base-uri 'self'",
  "Referrer-Policy": "strict-origin-when-cross-origin",
};
const TWO_YEARS_OF_HTTPS = { "Strict-Transport-Security": "max-age=63072000" };

/** `base` is what each pattern begins with. */
export function headerRules({ options }: Deploy, base: string): HeaderRule[] {
  if (!options.headers.emit) return [];
  // Hosts join the values of rules that overlap, so pieces are told from the manifest by their first character.
  const pieces = [..."0123456789abcdef"].map((digit) => ({
    pattern: `${base}${INDEX_FOLDER}/${digit}*`,
    headers: { "Cache-Control": "public, max-age=31536000, immutable" },
  }));
  return [
    { pattern: `${base}/*`, headers: { ...SECURITY_HEADERS, ...(options.headers.hsts && TWO_YEARS_OF_HTTPS) } },
    { pattern: `${base}/*.md`, headers: { "Content-Type": "text/markdown; charset=utf-8" } },
    { pattern: `${base}/*.txt`, headers: { "Content-Type": "text/plain; charset=utf-8" } },
    ...pieces,
  ];
}

/** The rules as Cloudflare and Netlify read them from `_headers`. */
export function headerBlocks(rules: readonly HeaderRule[]): string[] {
  return rules.map(({ pattern, headers }) =>
    [pattern, ...Object.entries(headers).map(([name, value]) => `  ${name}: ${value}`)].join("\n"),
  );
}

/** Each old path, as it stands in an address and with no final slash, and where it leads. */
export function redirectRules({ basePath, redirects }: Deploy, base: string): RedirectRule[] {
  const encode = (address: string): string => address.replace(/[^!-~]+/g, encodeURIComponent);
  return redirects.map(({ from, to }) => ({
    // A colon would begin a placeholder.
    from: base + encode(linkTo(from)).replaceAll(":", "%3A").replace(/\/$/, ""),
    to: encode(to.replace(/^\/[^?#]*/, (path) => linkTo(basePath + decodePath(path)))),
  }));
}
