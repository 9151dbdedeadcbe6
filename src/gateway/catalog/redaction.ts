const HIDDEN = "***";
/** Webhook services put their secret in the path: a long run of letters and digits, where a name would be words. */
const TOKEN_IN_PATH = /^(?=.*\d)(?=.*[a-z]).{20,}$/i;

/** An endpoint's address with whatever may be a credential hidden, for those who may not change the action. */
export function redactUrl(address: string): string {
  const url = new URL(address);
  const path = url.pathname.split("/").map((segment) => (TOKEN_IN_PATH.test(segment) ? HIDDEN : segment));
  if (!url.search && !url.hash && !path.includes(HIDDEN)) return address;
  // A part with no value after its "=" may be a token itself, padded as Base64 is.
  const query = url.search
    .slice(1)
    .split("&")
    .map((part) => (/^[^=]+=[^=]/.test(part) ? part.replace(/=.*/s, `=${HIDDEN}`) : HIDDEN));
  return `${url.origin}${path.join("/")}${url.search && `?${query.join("&")}`}`;
}
