import { type Context, Hono } from "hono";
import { html } from "hono/html";
import { timingSafeEqual } from "hono/utils/buffer";
import { labelOf } from "../../../core/fields/form.ts";
import type { Caller } from "../../access/callers.ts";
import { callerOfSession, endSession, formTokenOf } from "../../access/console-tokens.ts";
import { type ApiError, asApiError, forbidden } from "../../base/errors.ts";
import type { Gateway } from "../http/gateway.ts";
import { instrumented, type RequestTrace } from "../http/instrumented.ts";
import { RateLimit } from "../http/rate-limit.ts";
import type { HonoEnv } from "../http/responses.ts";
import { pageResponse } from "../pages/document.ts";
import { accountPages } from "./accounts.ts";
import { approvalPages } from "./approvals.ts";
import { assistantPages } from "./assistants.ts";
import { catalogPages } from "./catalog.ts";
import { consentPages } from "./consent.ts";
import { browserAddress, readSameOriginForm, sessionCookie, sessionOf } from "./cookies.ts";
import { dayPages } from "./day.ts";
import { eventsPage } from "./events.ts";
import { inboxPages } from "./inbox.ts";
import { invocationsPage } from "./invocations.ts";
import { jobPages } from "./job.ts";
import { inLayout } from "./layout.ts";
import { myCallsPage } from "./my-calls.ts";
import { type ConsolePage, homeOf, linkTo, redirectTo, type Section, type View } from "./page.ts";
import { policyPages } from "./policies.ts";
import { signInByKey, signInByLink, signInBySentLink, signInPage, welcomePage } from "./sign-in.ts";
import { unpushedPages } from "./unpushed.ts";

const SECTIONS: readonly (readonly [Section, readonly ConsolePage[]])[] = [
  ["inbox", [...inboxPages, ...unpushedPages]],
  ["approvals", approvalPages],
  ["my-calls", [myCallsPage]],
  ["catalog", [...catalogPages, ...policyPages, ...accountPages]],
  ["day", dayPages],
  ["invocations", [invocationsPage, ...jobPages, eventsPage]],
  ["assistants", [...assistantPages, ...consentPages]],
];

const FORM_TOKEN = "csrf";
const SIGN_INS_A_MINUTE = 20;
const ERROR_TITLES: Readonly<Record<number, string>> = { 403: "Not allowed", 404: "Not found" };

/** The section's own page if the caller may open it, and otherwise their home. */
function wayBack(caller: Caller, section: Section): Section {
  const page = SECTIONS.flatMap(([, pages]) => pages).find(({ method, name }) => method === "GET" && name === section);
  return page?.permissions.every((permission) => caller.rights.has(permission)) ? section : homeOf(caller);
}

/** With no section to go back to, its link leads to the console's start. */
function refusalView(error: ApiError, section?: Section): View {
  const title = ERROR_TITLES[error.status] ?? "That did not work";
  const body = html`<h1>${title}</h1><p class="notice bad" role="alert">${error.message}</p><p><a href="${section ?? "./"}">Back to ${section ? labelOf(section) : "the console"}</a></p>`;
  return { title, body, error };
}

async function sessionForm(
  context: Context<HonoEnv>,
  { settings }: Gateway,
  session: string,
): Promise<URLSearchParams> {
  const form = await readSameOriginForm(context, settings);
  if (await timingSafeEqual(form.get(FORM_TOKEN) ?? "", formTokenOf(session))) return form;
  throw forbidden("This form is not from your present sign-in, so nothing was done. Reload its page, and try again.");
}

/** Wraps a page with what each one needs: a session, the rate limit, permissions, the CSRF check and the layout. */
async function servePage(
  context: Context<HonoEnv>,
  trace: RequestTrace,
  gateway: Gateway,
  keyLimit: RateLimit,
  section: Section,
  page: ConsolePage,
): Promise<Response> {
  const { search, searchParams: query } = new URL(context.req.url);
  const session = sessionOf(context);
  const caller = session && (await callerOfSession(gateway.database, session));
  if (!caller) {
    const next = page.method === "GET" ? page.name + search : section;
    return redirectTo(linkTo("sign-in", { next: next === "inbox" ? undefined : next }));
  }
  trace.principalId = caller.id;
  keyLimit.take(caller.keyId);
  const request = {
    caller,
    url: context.req.url,
    query,
    trace,
    form: page.method === "POST" ? await sessionForm(context, gateway, session) : new URLSearchParams(),
    formToken: html`<input type="hidden" name="${FORM_TOKEN}" value="${formTokenOf(session)}">`,
  };
  let answer: View | Response;
  try {
    for (const permission of page.permissions) caller.rights.require(permission);
    answer = await page.handle(request, gateway);
  } catch (error) {
    answer = refusalView(asApiError(error, gateway.log), wayBack(caller, section));
  }
  return answer instanceof Response ? answer : inLayout(gateway.database, request, section, answer);
}

async function signOut(context: Context<HonoEnv>, gateway: Gateway): Promise<Response> {
  const session = sessionOf(context);
  if (!session) return redirectTo("sign-in");
  await sessionForm(context, gateway, session);
  await endSession(gateway.database, session);
  return redirectTo("sign-in", sessionCookie("", browserAddress(context, gateway.settings)));
}

async function goHome(context: Context<HonoEnv>, { database }: Gateway): Promise<Response> {
  const session = sessionOf(context);
  const caller = session && (await callerOfSession(database, session));
  return redirectTo(caller ? homeOf(caller) : "sign-in");
}

export function consoleRoutes(gateway: Gateway, keyLimit: RateLimit): Hono<HonoEnv> {
  const app = new Hono<HonoEnv>().get("/console", () => redirectTo("console/"));
  const add = (
    { method, name }: Pick<ConsolePage, "method" | "name">,
    handle: (context: Context<HonoEnv>, trace: RequestTrace) => Promise<Response>,
    refuse: (context: Context<HonoEnv>, error: ApiError) => Promise<Response>,
  ): void => {
    const path = `/console/${name}`;
    app.on(
      method,
      path,
      instrumented(gateway, path, (context, trace) =>
        handle(context, trace).catch((error) => refuse(context, asApiError(error, gateway.log))),
      ),
    );
  };
  const plainRefusal = (_context: Context<HonoEnv>, error: ApiError): Promise<Response> => {
    const { title, body } = refusalView(error);
    return pageResponse(title, html`<main class="sheet">${body}</main>`, error);
  };

  const attempts = new RateLimit(SIGN_INS_A_MINUTE, "client");
  add({ method: "GET", name: "" }, (context) => goHome(context, gateway), plainRefusal);
  add({ method: "GET", name: "sign-in" }, (context) => signInPage(context), plainRefusal);
  add({ method: "POST", name: "sign-in" }, (context) => signInByKey(context, gateway, attempts), signInPage);
  add({ method: "GET", name: "welcome" }, welcomePage, plainRefusal);
  add({ method: "POST", name: "welcome" }, (context) => signInBySentLink(context, gateway), signInPage);
  add({ method: "GET", name: "enter" }, (context) => signInByLink(context, gateway), signInPage);
  add({ method: "POST", name: "sign-out" }, (context) => signOut(context, gateway), plainRefusal);
  for (const [section, pages] of SECTIONS)
    for (const page of pages)
      add(page, (context, trace) => servePage(context, trace, gateway, keyLimit, section, page), plainRefusal);
  return app;
}
