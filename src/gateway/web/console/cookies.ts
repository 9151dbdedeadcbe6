import type { Context } from "hono";
import { generateCookie, getCookie } from "hono/cookie";
import { LIFETIME_MS } from "../../access/console-tokens.ts";
import { forbidden } from "../../base/errors.ts";
import type { Settings } from "../../base/settings.ts";
import { readText } from "../http/body.ts";
import type { HonoEnv } from "../http/responses.ts";

const COOKIE = "foyer_console";

function isLoopback({ hostname }: URL): boolean {
  return /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
}

/** The address that the browser shows, as far as we can tell. Behind a proxy, it differs from the request's URL. */
export function browserAddress({ req }: Context<HonoEnv>, { publicUrl }: Settings): URL {
  const origin = req.header("origin") ?? "";
  return new URL(URL.canParse(origin) ? origin : (publicUrl ?? req.url));
}

export function canKeepSession(address: URL): boolean {
  return address.protocol === "https:" || isLoopback(address);
}

export function sessionOf(context: Context<HonoEnv>): string | undefined {
  return getCookie(context, COOKIE);
}

/** An empty token removes the cookie. */
export function sessionCookie(token: string, address: URL): Record<string, string> {
  const cookie = generateCookie(COOKIE, token, {
    // With no path it belongs to the console's folder, wherever a proxy has put that.
    path: undefined,
    httpOnly: true,
    // Strict would make the link in an email open signed out.
    sameSite: "Lax",
    // Safari drops a Secure cookie even on loopback.
    secure: address.protocol === "https:" || !isLoopback(address),
    maxAge: token ? LIFETIME_MS.session / 1000 : 0,
  });
  return { "set-cookie": cookie };
}

/** A posted form, unless the browser says that another site posted it. */
export async function readSameOriginForm(
  { req, env }: Context<HonoEnv>,
  { publicUrl }: Settings,
  maxBytes?: number,
): Promise<URLSearchParams> {
  const site = req.header("sec-fetch-site");
  const origin = req.header("origin");
  const hosts = [req.url, publicUrl ?? req.url].map((url) => new URL(url).host);
  const isOwn = site
    ? site === "same-origin"
    : !origin || (URL.canParse(origin) && hosts.includes(new URL(origin).host));
  if (!isOwn) throw forbidden("This form came from another site, so nothing was done.");
  return new URLSearchParams(await readText(env.incoming, maxBytes));
}
