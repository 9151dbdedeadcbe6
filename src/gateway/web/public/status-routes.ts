import { type Context, Hono } from "hono";
import { cors } from "hono/cors";
import { ApiError, asApiError } from "../../base/errors.ts";
import { findPublicAction, PUBLIC_PATH } from "../../kinds/inbox/public-requests.ts";
import { actionOf, type RequestRow } from "../../kinds/inbox/request-row.ts";
import { cancelForGuest, guestStatusOf } from "../../kinds/inbox/status.ts";
import { findGuestRequest, STATUS_PATH } from "../../kinds/inbox/status-url.ts";
import { type Sql, sql } from "../../store/sql.ts";
import type { Gateway } from "../http/gateway.ts";
import { instrumented } from "../http/instrumented.ts";
import { RateLimit } from "../http/rate-limit.ts";
import { errorResponse, type HonoEnv, jsonResponse } from "../http/responses.ts";
import { routerPath } from "../http/route.ts";
import { guestView, publicAddress, seeOther, wantedType } from "./answers.ts";
import { type GuestView, missingPage, receivedPage, siteAddress, statusPage } from "./pages.ts";

/** Looking at an answer costs little, and must still work for a guest who has just used up their posts. */
const READS_FOR_EACH_POST = 10;

type Handler = (context: Context<HonoEnv>, wantsJson: boolean) => Promise<Response>;

function noSuchRequest(): ApiError {
  return new ApiError(404, "not_found", "There is no request at this address.");
}

/** What a guest can do with a request after sending it. The token in the address is their only credential. */
export function statusRoutes(gateway: Gateway): Hono<HonoEnv> {
  const { database, settings, clients, log } = gateway;
  const rateLimit = new RateLimit(settings.publicRateLimit * READS_FOR_EACH_POST, "client");

  const find = async (context: Context<HonoEnv>, condition?: Sql): Promise<RequestRow> => {
    const { slug, name } = publicAddress(context);
    const hasToken = sql`status_token = ${context.req.param("token")}`;
    const request = await findGuestRequest(database, slug, name, condition ?? hasToken);
    if (!request) throw noSuchRequest();
    return request;
  };

  const viewOf = async (context: Context<HonoEnv>, request: RequestRow): Promise<GuestView> =>
    guestView(context, gateway, await actionOf(database, request), siteAddress(request.referrer));

  const show: Handler = async (context, wantsJson) => {
    const request = await find(context);
    if (wantsJson) return jsonResponse(200, guestStatusOf(request));
    return statusPage(await viewOf(context, request), request, `./${request.status_token}/cancel`);
  };

  const cancel: Handler = async (context, wantsJson) => {
    const request = await find(context);
    try {
      const cancelled = await cancelForGuest(database, request.id);
      if (!cancelled) throw noSuchRequest();
      return wantsJson ? jsonResponse(200, guestStatusOf(cancelled)) : seeOther(`../${request.status_token}`);
    } catch (error) {
      if (wantsJson || !(error instanceof ApiError && error.status === 409)) throw error;
      return statusPage(await viewOf(context, request), await find(context), "./cancel", error);
    }
  };

  const showReference: Handler = async (context) => {
    const request = await find(context, sql`reference = ${context.req.param("reference")}`);
    return receivedPage(guestView(context, gateway, await actionOf(database, request)), request.reference);
  };

  const app = new Hono<HonoEnv>();
  const add = (method: "GET" | "POST", pattern: string, handle: Handler): void => {
    const answer = instrumented(gateway, pattern, async (context, { requestId }) => {
      const wantsJson = (wantedType(context) ?? (method === "POST" && "application/json")) === "application/json";
      try {
        rateLimit.take(clients.of(context.env.incoming));
        return await handle(context, wantsJson);
      } catch (thrown) {
        const error = asApiError(thrown, log);
        if (wantsJson) return errorResponse(error, requestId);
        const { slug, name } = publicAddress(context);
        const action = error.status < 500 ? await findPublicAction(database, slug, name) : undefined;
        return missingPage(guestView(context, gateway, action), error);
      }
    });
    const path = routerPath(pattern);
    app.use(path, cors({ allowMethods: [method], allowHeaders: ["content-type"] })).on(method, path, answer);
  };
  add("GET", STATUS_PATH, show);
  add("POST", `${STATUS_PATH}/cancel`, cancel);
  add("GET", `${PUBLIC_PATH}/received/{reference}`, showReference);
  return app;
}
