import type { Context } from "hono";
import { parseAccept } from "hono/utils/accept";
import type { ActionRow } from "../../catalog/custom-action.ts";
import { GuestWords } from "../../kinds/inbox/guest-words.ts";
import type { Gateway } from "../http/gateway.ts";
import type { HonoEnv } from "../http/responses.ts";
import { formFields } from "../pages/form-input.ts";
import type { GuestView } from "./pages.ts";

/** Which of the two the client names first. A browser names HTML, and most programs name neither. */
export function wantedType({ req }: Context<HonoEnv>): "text/html" | "application/json" | undefined {
  return parseAccept(req.header("accept") ?? "")
    .filter(({ q }) => q > 0)
    .map(({ type }) => type.toLowerCase())
    .find((type) => type === "text/html" || type === "application/json");
}

/** Sends a browser on with a GET, so that reloading posts nothing. A relative address holds behind any proxy. */
export function seeOther(location: string): Response {
  return new Response(null, { status: 303, headers: { location, "cache-control": "no-store" } });
}

export function guestView(
  { req }: Context<HonoEnv>,
  { catalog }: Gateway,
  action: ActionRow | undefined,
  referrer?: URL,
): GuestView {
  const [language] = parseAccept(req.header("accept-language") ?? "");
  return {
    words: new GuestWords(action, language?.type),
    fields: action ? formFields(catalog.definitionOf(action)) : [],
    referrer,
  };
}

/** The organization's slug and the action's name in a public address. */
export function publicAddress({ req }: Context<HonoEnv>): { slug: string; name: string } {
  return { slug: req.param("organization") ?? "", name: req.param("action_name") ?? "" };
}
