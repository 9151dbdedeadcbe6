const LOCAL_HOSTS = ["localhost", "127.0.0.1", "[::1]"];

/**
 * Says why a site or an endpoint may not have this address, in words that follow the address. Undefined means that it
 * may.
 */
export function addressFault(address: string): string | undefined {
  if (/[\s\\\p{Cc}]/u.test(address)) return "holds a space, a backslash or a line break";
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
    return "is not a whole address that begins with https://";
  if (address.length > 2000) return "is longer than 2000 characters";
  const url = new URL(address);
  if (url.username || url.password) return "holds a user name or a password";
  if (url.protocol === "http:" && !LOCAL_HOSTS.includes(url.hostname))
    return "uses http://, which only localhost may; use https://";
  return undefined;
}
