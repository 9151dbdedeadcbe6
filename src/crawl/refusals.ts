// Each reason why an address gives no page, in words for an agent and its user.

import { isBotChallenge } from "../core/bot-challenge.ts";
import type { FetchAnswer } from "../core/fetcher.ts";
import { Failure } from "../core/problem.ts";
import type { ProblemCode } from "../core/problem-codes.ts";
import { mention } from "../core/text.ts";

const SIGN_IN_ADDRESS =
  /(?:^|[/._-])(?:log-?[io]n|sign[-_]?in|sso|saml|oauth2?|auth(?:orize)?|accounts?|session)(?:$|[/._?-])/i;
const USE_A_BROWSER = "Open it in a browser, if you have one.";

/** A query may hold a token, so a message leaves it out. */
function shown({ origin, pathname }: URL): string {
  return mention(origin + pathname);
}

function refusal(code: ProblemCode, url: URL, what: string, hint: string): Failure {
  return new Failure({ code, message: `${shown(url)} ${what}.`, hint });
}

export function signInWall(url: URL): Failure {
  return refusal(
    "sign_in_wall",
    url,
    "is behind a sign-in",
    "Its user can give a credential with --header, or renew the one given.",
  );
}

export function drawnByScript(url: URL): Failure {
  return refusal("drawn_by_script", url, "is drawn by a script, which Foyer does not run", USE_A_BROWSER);
}

export function disallowed(url: URL): Failure {
  return refusal("robots_disallow", url, "is disallowed by the site's robots.txt", USE_A_BROWSER);
}

export function noindex(url: URL): Failure {
  return refusal("robots_disallow", url, "is marked noindex", USE_A_BROWSER);
}

export function noText(url: URL, reason: string): Failure {
  return new Failure({ code: "no_text", message: `${shown(url)} cannot be read. ${reason}`, hint: USE_A_BROWSER });
}

export function unreachable(url: URL, reason: string): Failure {
  return refusal("unreachable", url, `could not be read: ${reason}`, "Check the address, or try again.");
}

export function paused(url: URL, waitMs: number): Failure {
  const hint = `Try again in ${Math.ceil(Math.max(waitMs, 5000) / 1000)} seconds.`;
  return refusal("crawl_paused", url, "has not been read yet, because the site is slow or has asked for a wait", hint);
}

export function endlessRedirect(url: URL): Failure {
  return refusal("redirect", url, "redirects in a loop, or more than five times", USE_A_BROWSER);
}

export function redirectAway(url: URL, location: string): Failure {
  const target = URL.parse(location, url.href);
  if (!target) return refusal("redirect", url, "redirects to something that is no address", USE_A_BROWSER);
  const isSignIn = ({ host, pathname }: URL): boolean => SIGN_IN_ADDRESS.test(host + pathname);
  if (isSignIn(target) && !isSignIn(url)) return signInWall(url);
  const hint = "If you trust that address, give it to --url.";
  return refusal(
    "redirect_elsewhere",
    url,
    `redirects to ${shown(target)}, which is outside the site as it was given`,
    hint,
  );
}

/** Says why an answer holds no page, if it does not. */
export function forAnswer(url: URL, answer: FetchAnswer): Failure | undefined {
  const { status, cut } = answer;
  if (isBotChallenge(answer)) return refusal("bot_challenge", url, "answers with a bot challenge", USE_A_BROWSER);
  if (status === 401 || status === 407) return signInWall(url);
  if (status === 403)
    return refusal("sign_in_wall", url, "answered HTTP 403, so it needs a sign-in or keeps robots out", USE_A_BROWSER);
  if (status === 404 || status === 410)
    return refusal("unknown_page", url, `does not exist (HTTP ${status})`, "Use search or list_pages.");
  if (status !== 200) return refusal("host_error", url, `answered HTTP ${status}`, "Try again later.");
  if (cut === "too_large") return refusal("file_too_large", url, "is larger than 16 MB", USE_A_BROWSER);
  return cut && unreachable(url, cut === "timeout" ? "it did not arrive within 20 seconds" : "it arrived incomplete");
}
