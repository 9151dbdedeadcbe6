import {
  type Fetcher,
  type FetchRequest,
  type FetchResult,
  isTransient,
  requestedPauseMs,
} from "../../core/fetcher.ts";

/** The pause before each further attempt. */
const PAUSES_MS = [100, 300, 900];
/** An attempt with less time than this would only hide the host's last answer behind a timeout. */
const SHORTEST_ATTEMPT_MS = 1000;

/** Makes a GET request, and retries it after a transient failure. All attempts share the request's time limit. */
export async function getWithRetries(
  fetcher: Fetcher,
  request: Omit<FetchRequest, "method" | "body">,
  isClosed: () => boolean,
): Promise<FetchResult> {
  const deadline = performance.now() + request.timeoutMs;
  let result = await fetcher.request({ ...request, method: "GET" });
  for (const usualPauseMs of PAUSES_MS) {
    const pauseMs = Math.max(usualPauseMs, requestedPauseMs(result));
    const timeoutMs = Math.floor(deadline - performance.now() - pauseMs);
    if (!isTransient(result) || timeoutMs < SHORTEST_ATTEMPT_MS || isClosed()) break;
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
    result = await fetcher.request({ ...request, method: "GET", timeoutMs });
  }
  return result;
}
