const LOOPBACK_ORIGIN = /^(http:\/\/(?:localhost|127\.0\.0\.1|\[::1\]))(?::\d+)?(?=[/?]|$)/;

export function isLoopbackRedirect(uri: string): boolean {
  return LOOPBACK_ORIGIN.test(uri);
}

/** Whether it is plain ASCII, and has no fragment, backslash or user name that could hide where it leads. */
export function isPlainUrl(uri: string): boolean {
  return /^[!-~]{1,500}$/.test(uri) && !/[#\\]|^[^/]*\/\/[^/?]*@/.test(uri) && URL.canParse(uri);
}

export function isSafeRedirect(uri: string): boolean {
  return isPlainUrl(uri) && (/^https:\/\/[^/]/.test(uri) || isLoopbackRedirect(uri));
}

/** The text must be the same, apart from a loopback port: a program on someone's computer takes whichever is free. */
export function isRegistered(uri: string, registered: readonly string[]): boolean {
  const withoutPort = (text: string): string => text.replace(LOOPBACK_ORIGIN, "$1");
  return isSafeRedirect(uri) && registered.map(withoutPort).includes(withoutPort(uri));
}
