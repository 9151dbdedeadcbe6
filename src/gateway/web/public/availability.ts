import { Hono } from "hono";
import { cors } from "hono/cors";
import { ApiError, asApiError } from "../../base/errors.ts";
import { readAvailability } from "../../kinds/inbox/availability.ts";
import { scheduleOf } from "../../kinds/inbox/free-slots.ts";
import { AVAILABILITY_PATH, findPublicAction } from "../../kinds/inbox/public-requests.ts";
import type { Gateway } from "../http/gateway.ts";
import { instrumented } from "../http/instrumented.ts";
import { RateLimit } from "../http/rate-limit.ts";
import { errorResponse, type HonoEnv, jsonResponse } from "../http/responses.ts";
import { routerPath } from "../http/route.ts";

/** A guest looks at several days for each booking, and looking must not use up the limit on sending. */
const READS_PER_REQUEST = 5;

/** The free slots of a public action, which anyone may read. */
export function availabilityRoutes(gateway: Gateway): Hono<HonoEnv> {
  const { database, settings, clients, log } = gateway;
  const rateLimit = new RateLimit(settings.publicRateLimit * READS_PER_REQUEST, "client");
  const path = routerPath(AVAILABILITY_PATH);
  return new Hono<HonoEnv>().use(path, cors({ allowMethods: ["GET"], maxAge: 86_400 })).get(
    path,
    instrumented(gateway, AVAILABILITY_PATH, async ({ req, env }, { requestId }) => {
      try {
        rateLimit.take(clients.of(env.incoming));
        const action = await findPublicAction(
          database,
          req.param("organization") ?? "",
          req.param("action_name") ?? "",
        );
        const schedule = action && scheduleOf(action);
        if (!schedule) throw new ApiError(404, "not_found", "Nothing at this address has a capacity.");
        const answer = await readAvailability(database, schedule, new URL(req.url).searchParams);
        return jsonResponse(200, answer, { "x-request-id": requestId });
      } catch (error) {
        return errorResponse(asApiError(error, log), requestId);
      }
    }),
  );
}
