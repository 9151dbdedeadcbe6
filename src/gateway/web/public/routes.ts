import { type Context, Hono } from "hono";
import { cors } from "hono/cors";
import { canonicalJson, isObject, type JsonObject, nestsDeeperThan } from "../../../core/json.ts";
import { OUTCOME_HEADER } from "../../../core/outcome.ts";
import { MAX_PAYLOAD_DEPTH } from "../../../sdk/delivery.ts";
import type { Receipt } from "../../../sdk/wire/inbox.ts";
import { ApiError, asApiError, badField } from "../../base/errors.ts";
import type { Trace } from "../../base/trace.ts";
import { checkStorable, validate } from "../../base/validation.ts";
import type { ActionRow } from "../../catalog/custom-action.ts";
import {
  findPublicAction,
  keepReferrer,
  PUBLIC_PATH,
  type Received,
  receivePublicRequest,
} from "../../kinds/inbox/public-requests.ts";
import { statusTokenOf } from "../../kinds/inbox/status.ts";
import { statusUrlOf } from "../../kinds/inbox/status-url.ts";
import { keepIfUnpushed } from "../../kinds/inbox/unpushed.ts";
import { parseJson, readText } from "../http/body.ts";
import type { Gateway } from "../http/gateway.ts";
import { instrumented } from "../http/instrumented.ts";
import { RateLimit } from "../http/rate-limit.ts";
import { errorResponse, type HonoEnv, jsonResponse } from "../http/responses.ts";
import { idempotencyHeader, routerPath } from "../http/route.ts";
import { inputFromForm, takesAnyName } from "../pages/form-input.ts";
import { tidyForm } from "../pages/typed-text.ts";
import { guestView, publicAddress, seeOther, wantedType } from "./answers.ts";
import { availabilityRoutes } from "./availability.ts";
import { BACK_FIELD, receivedPage, refusedPage, siteAddress, statusPage } from "./pages.ts";
import { FORM_TYPES, readPostedForm } from "./posted-form.ts";
import { statusRoutes } from "./status-routes.ts";

/** This is far above the limit on input, so that a form with too much text can be handed back whole. */
const MAX_BODY_BYTES = 256 * 1024;

function jsonInput(type: string, text: string): JsonObject {
  if (type !== "application/json")
    throw new ApiError(
      415,
      "unsupported_media_type",
      "Send application/json, or a form as application/x-www-form-urlencoded or multipart/form-data.",
    );
  const input = parseJson(text);
  if (!isObject(input)) throw badField("body", "must be a JSON object of the action's fields.");
  // A site may send a very large number. If the text survives a round trip, no digit was lost.
  const isExact =
    !nestsDeeperThan(input, MAX_PAYLOAD_DEPTH) && [JSON.stringify(input), canonicalJson(input)].includes(text);
  if (!isExact) checkStorable(input);
  return input;
}

/** What is known of one post so far. A refusal hands it back to the guest. */
interface Post {
  action?: ActionRow;
  typed?: URLSearchParams;
  input?: JsonObject;
  referrer?: URL;
}

/** The routes that need no key. */
export function publicRoutes(gateway: Gateway): Hono<HonoEnv> {
  const { database, settings, catalog, pipeline, clients, log } = gateway;
  const rateLimit = new RateLimit(settings.publicRateLimit, "client");

  /** Reads the body and finds the action, and gives the function that makes the input. */
  const read = async (context: Context<HonoEnv>, type: string, post: Post): Promise<() => JsonObject> => {
    const { slug, name } = publicAddress(context);
    post.action = await findPublicAction(database, slug, name);
    if (!FORM_TYPES.includes(type)) {
      const text = await readText(context.env.incoming, MAX_BODY_BYTES);
      return () => jsonInput(type, text);
    }
    const { typed, refusal } = await readPostedForm(context.env.incoming, MAX_BODY_BYTES);
    if (typed.has(BACK_FIELD)) post.referrer = siteAddress(typed.get(BACK_FIELD));
    typed.delete(BACK_FIELD);
    const { fields } = guestView(context, gateway, post.action);
    const isOpen = post.action !== undefined && takesAnyName(catalog.definitionOf(post.action));
    const tidy = tidyForm(fields, typed, isOpen);
    post.typed = tidy;
    return () => {
      if (refusal) throw refusal;
      return inputFromForm(fields, tidy);
    };
  };

  const accept = async (context: Context<HonoEnv>, requestId: string, type: string, post: Post): Promise<Received> => {
    const makeInput = await read(context, type, post);
    const client = clients.of(context.env.incoming);
    rateLimit.take(client);
    const { action } = post;
    // The message is the same whether the organization is unknown, the action is unknown, or it is not public.
    const nothingHere = new ApiError(404, "not_found", "Nothing at this address takes requests.");
    try {
      post.input = makeInput();
      if (!action) throw nothingHere;
      const given = { "Idempotency-Key": context.req.header("idempotency-key") };
      const idempotencyKey = validate(idempotencyHeader, given, "headers")["Idempotency-Key"];
      const request = { action, input: post.input, idempotencyKey, requestId, client };
      return await receivePublicRequest(gateway, pipeline, request);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (post.input && (error.status === 400 || !action))
        await keepIfUnpushed(database, publicAddress(context), action, post.input);
      throw action ? error : nothingHere;
    }
  };

  const jsonReceipt = async (context: Context<HonoEnv>, { reference, own }: Received): Promise<Receipt> => {
    // With no --public-url, the address must be under the one that the sender used, which its agent will insist on.
    const base = settings.publicUrl ?? new URL(context.req.url).origin;
    return { status: "received", reference, status_url: own && (await statusUrlOf(database, base, own)) };
  };

  const formReceipt = async (context: Context<HonoEnv>, post: Post, received: Received): Promise<Response> => {
    const { reference, own } = received;
    const view = guestView(context, gateway, post.action, post.referrer);
    const { site_url: siteUrl, success_url: successUrl } = view.words.pages;
    if (own && post.referrer && !siteUrl) await keepReferrer(database, own, post.referrer);
    const page = own ? `requests/${await statusTokenOf(database, own)}` : `received/${reference}`;
    const pageUrl = `./${publicAddress(context).name}/${page}`;
    if (wantedType(context) === "text/html") return seeOther(successUrl ? new URL(successUrl).href : pageUrl);
    return own ? statusPage(view, own, `${pageUrl}/cancel`) : receivedPage(view, reference);
  };

  const answer = async (context: Context<HonoEnv>, { requestId }: Trace): Promise<Response> => {
    const { req } = context;
    const type = req.header("content-type")?.split(";")[0]?.trim().toLowerCase() ?? "";
    const wantsJson = !FORM_TYPES.includes(type) || wantedType(context) === "application/json";
    const post: Post = { referrer: siteAddress(req.header("referer") ?? req.header("origin")) };
    try {
      const received = await accept(context, requestId, type, post);
      if (!wantsJson) return await formReceipt(context, post, received);
      return jsonResponse(200, await jsonReceipt(context, received), { "x-request-id": requestId });
    } catch (thrown) {
      const error = asApiError(thrown, log);
      if (wantsJson) return errorResponse(error, requestId);
      const view = guestView(context, gateway, post.action, post.referrer);
      return refusedPage(view, error, post.typed ?? new URLSearchParams(), post.input);
    }
  };

  const path = routerPath(PUBLIC_PATH);
  return new Hono<HonoEnv>()
    .route("/", availabilityRoutes(gateway))
    .use(
      path,
      cors({
        allowMethods: ["POST"],
        allowHeaders: ["content-type", "idempotency-key"],
        exposeHeaders: [OUTCOME_HEADER],
        maxAge: 86_400,
      }),
    )
    .route("/", statusRoutes(gateway))
    .post(path, instrumented(gateway, PUBLIC_PATH, answer));
}
