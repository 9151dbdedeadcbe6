import { Failure } from "./problem.ts";

/** The headers that open a private site, by name. Their values are secrets. */
export type SiteHeaders = Readonly<Record<string, string>>;

/** These frame or route a request, so only the HTTP client may set them. */
const CLIENT_HEADERS = ["host", "connection", "keep-alive", "upgrade", "expect", "content-length", "transfer-encoding"];

/** Says why a header cannot be sent, in a sentence that never holds its value. Undefined means that it can. */
export function headerFault(name: string, value: string): string | undefined {
  // A bad name is not shown either, since it may be a secret typed in the wrong place.
  if (!/^[\w!#%&'*+.^`|~-]+$/.test(name)) return "A header's name is empty, or holds a character that it may not.";
  if (CLIENT_HEADERS.includes(name.toLowerCase())) return `The header ${name} is one that Foyer sets itself.`;
  if (!value?.trim()) return `The header ${name} has no value.`;
  if (/[^\t -~]/.test(value)) return `The value of the header ${name} holds a line break or a character outside ASCII.`;
  return undefined;
}

export function checkHeaders(headers: SiteHeaders): void {
  for (const [name, value] of Object.entries(headers)) {
    const message = headerFault(name, value);
    if (message) throw new Failure({ code: "invalid_header", message, hint: "Correct the header, or leave it out." });
  }
}
