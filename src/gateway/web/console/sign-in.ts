import type { Context } from "hono";
import { html } from "hono/html";
import { authenticate, type Caller } from "../../access/callers.ts";
import { callerOfSession, issueToken, type LinkKind, redeemLink } from "../../access/console-tokens.ts";
import { ApiError, forbidden } from "../../base/errors.ts";
import type { Gateway } from "../http/gateway.ts";
import type { RateLimit } from "../http/rate-limit.ts";
import type { HonoEnv } from "../http/responses.ts";
import { pageResponse } from "../pages/document.ts";
import { BRAND } from "./components.ts";
import { browserAddress, canKeepSession, readSameOriginForm, sessionCookie, sessionOf } from "./cookies.ts";
import { homeOf, linkTo, redirectTo } from "./page.ts";

/** Anyone can send this form, so it is read only as far as a key needs. */
const MAX_FORM_BYTES = 16 * 1024;

/**
 * Where to go after signing in. It can only be a page of the console, so that a link cannot send someone elsewhere
 * after they sign in.
 */
function nextPage({ req }: Context<HonoEnv>): string | undefined {
  return /^[a-z.-]+(?:\?[!-~]*)?$/.exec(req.query("next") ?? "")?.[0];
}

export function signInPage(context: Context<HonoEnv>, error?: ApiError): Promise<Response> {
  return pageResponse(
    "Sign in · Foyer",
    html`<main class="sheet">
      ${BRAND}
      <h1>Sign in</h1>
      <form method="post" action="${linkTo("sign-in", { next: nextPage(context) })}">
        ${error && html`<p class="notice bad" role="alert">${error.message}</p>`}
        <div class="field">
          <label for="key">API key</label>
          <p class="hint" id="key-hint">The gateway printed the owner’s key when it first started. An owner can give you a key, or a sign-in link.</p>
          <input id="key" name="key" type="password" autocomplete="current-password" aria-describedby="key-hint" required autofocus>
        </div>
        <button class="primary">Sign in</button>
      </form>
    </main>`,
    error,
  );
}

/** Where a person's sign-in link leads. It takes a press, so that a mail scanner or a chat's preview does not use it up. */
export function welcomePage({ req }: Context<HonoEnv>): Promise<Response> {
  return pageResponse(
    "Sign in · Foyer",
    html`<main class="sheet">
      ${BRAND}
      <h1>Welcome</h1>
      <form method="post" action="welcome">
        <input type="hidden" name="token" value="${req.query("token")}">
        <p>This link works once, and signs in this browser for 12 hours.</p>
        <button class="primary">Sign in</button>
      </form>
    </main>`,
  );
}

async function startSession(
  context: Context<HonoEnv>,
  { database, settings }: Gateway,
  caller: Caller,
): Promise<Response> {
  const cookie = sessionCookie(await issueToken(database, "session", caller), browserAddress(context, settings));
  return redirectTo(nextPage(context) ?? homeOf(caller), cookie);
}

async function readSignInForm(context: Context<HonoEnv>, gateway: Gateway): Promise<URLSearchParams> {
  const form = await readSameOriginForm(context, gateway.settings, MAX_FORM_BYTES);
  if (!canKeepSession(browserAddress(context, gateway.settings)))
    throw forbidden("The console needs https://, except on localhost. Put a proxy with TLS in front of the gateway.");
  return form;
}

export async function signInByKey(context: Context<HonoEnv>, gateway: Gateway, attempts: RateLimit): Promise<Response> {
  const form = await readSignInForm(context, gateway);
  attempts.take(gateway.clients.of(context.env.incoming));
  const key = form.get("key")?.trim();
  if (!key) throw new ApiError(401, "unauthorized", "Enter an API key.");
  return startSession(context, gateway, await authenticate(gateway.database, key));
}

export function signInByLink(context: Context<HonoEnv>, gateway: Gateway): Promise<Response> {
  return enter(context, gateway, "link", context.req.query("token") ?? "");
}

/** Only the welcome page can post this, so another site cannot sign a visitor in as someone else. */
export async function signInBySentLink(context: Context<HonoEnv>, gateway: Gateway): Promise<Response> {
  const form = await readSignInForm(context, gateway);
  return enter(context, gateway, "sent_link", form.get("token") ?? "");
}

async function enter(context: Context<HonoEnv>, gateway: Gateway, kind: LinkKind, token: string): Promise<Response> {
  const caller = await redeemLink(gateway.database, kind, token);
  if (caller) return startSession(context, gateway, caller);
  const signedIn = await callerOfSession(gateway.database, sessionOf(context) ?? "");
  if (signedIn) return redirectTo(homeOf(signedIn));
  throw new ApiError(
    401,
    "unauthorized",
    "This link has been used, or has expired. Get a new one, or sign in with a key.",
  );
}
