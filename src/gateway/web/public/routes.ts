import { type Context, Hono } from "hono";
import { cors } from "hono/cors";
import { canonicalJson, isObject, type JsonObject, nestsDeeperThan } from "../../../core/json.ts";
import { OUTCOME_HEADER } from "../../../core/outcome.ts";
import { MAX_PAYLOAD_DEPTH } from "../../../sdk/delivery.ts";
import type { Receipt } from "../../../sdk/wire/inbox.ts";
import { ApiError, asApiError, badField } from "../../base/errors.ts";
import { checkStorable, validate } from "../../base/validation.ts";
import type { ActionRow } from "../../catalog/custom-action.ts";
import { findPublicAction, PUBLIC_PATH, receivePublicRequest } from "../../kinds/inbox/public-requests.ts";
import { parseJson, readText } from "../http/body.ts";
import type { Gateway } from "../http/gateway.ts";
import { instrumented } from "../http/instrumented.ts";
import { RateLimit } from "../http/rate-limit.ts";
import { errorResponse, type HonoEnv, jsonResponse } from "../http/responses.ts";
import { idempotencyHeader, routerPath } from "../http/route.ts";
import { formFields, inputFromForm } from "../pages/form-input.ts";
import { availabilityRoutes } from "./availability.ts";
import { BACK_FIELD, receivedPage, refusedPage, siteAddress } from "./pages.ts";

/** This is far above the limit on input, so that a form with too much text can be handed back whole. */
const MAX_BODY_BYTES = 256 * 1024;

function jsonInput(type: string, text: string): JsonObject {
  if (type !== "application/json")
    throw new ApiError(
      415,
      "unsupported_media_type",
      "Send application/json, or a form as application/x-www-form-urlencoded.",
    );
  const input = parseJson(text);
  if (!isObject(input)) throw badField("body", "must be a JSON object of the action's fields.");
  // A site may send a very large number. If the text survives a round trip, no digit was lost.
  const isExact =
    !nestsDeeperThan(input, MAX_PAYLOAD_DEPTH) && [JSON.stringify(input), canonicalJson(input)].includes(text);
  if (!isExact) checkStorable(input);
  return input;
}

/** The one route that changes anything with no key. */
export function publicRoutes(gateway: Gateway): Hono<HonoEnv> {
  const { database, settings, pipeline, clients, catalog, log } = gateway;
  const rateLimit = new RateLimit(settings.publicRateLimit, "client");

  const findAction = ({ req }: Context<HonoEnv>): Promise<ActionRow | undefined> =>
    findPublicAction(database, req.param("organization") ?? "", req.param("action_name") ?? "");

  const accept = (
    { req, env }: Context<HonoEnv>,
    requestId: string,
    action: ActionRow | undefined,
    inputFor: (action: ActionRow) => JsonObject,
  ): Promise<Receipt> => {
    rateLimit.take(clients.of(env.incoming));
    // The message is the same whether the organization is unknown, the action is unknown, or it is not public.
    if (!action) throw new ApiError(404, "not_found", "Nothing at this address takes requests.");
    const headers = validate(idempotencyHeader, { "Idempotency-Key": req.header("idempotency-key") }, "headers");
    return receivePublicRequest(gateway, pipeline, {
      action,
      input: inputFor(action),
      idempotencyKey: headers["Idempotency-Key"],
      requestId,
    });
  };

  const answerJson = async (context: Context<HonoEnv>, requestId: string, type: string): Promise<Response> => {
    try {
      const text = await readText(context.env.incoming, MAX_BODY_BYTES);
      const receipt = await accept(context, requestId, await findAction(context), () => jsonInput(type, text));
      return jsonResponse(200, receipt, { "x-request-id": requestId });
    } catch (error) {
      return errorResponse(asApiError(error, log), requestId);
    }
  };

  const answerForm = async (context: Context<HonoEnv>, requestId: string): Promise<Response> => {
    let site = siteAddress(context.req.header("referer") ?? context.req.header("origin"));
    let typed = new URLSearchParams();
    let action: ActionRow | undefined;
    try {
      typed = new URLSearchParams(await readText(context.env.incoming, MAX_BODY_BYTES));
      if (typed.has(BACK_FIELD)) site = siteAddress(typed.get(BACK_FIELD));
      typed.delete(BACK_FIELD);
      action = await findAction(context);
      const receipt = await accept(context, requestId, action, (found) =>
        inputFromForm(formFields(catalog.definitionOf(found)), typed),
      );
      return await receivedPage(receipt, site);
    } catch (error) {
      return refusedPage(asApiError(error, log), action && catalog.definitionOf(action), typed, site);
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
    .post(
      path,
      instrumented(gateway, PUBLIC_PATH, (context, { requestId }) => {
        const type = context.req.header("content-type")?.split(";")[0]?.trim().toLowerCase() ?? "";
        return type === "application/x-www-form-urlencoded"
          ? answerForm(context, requestId)
          : answerJson(context, requestId, type);
      }),
    );
}
