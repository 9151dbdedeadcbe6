/** What ties a job to the request that made it, in the gateway's log and in other systems. */
export interface Trace {
  readonly requestId: string;
  /** The caller's W3C Trace Context, if it gave one. */
  readonly traceparent?: string;
}

/** The version ff and ids of only zeros are not valid. */
const TRACEPARENT = /^(?!ff)[\da-f]{2}-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2}$/;

/** The standard has a receiver ignore a malformed value, so it is no error. */
export function validTraceparent(given: unknown): string | undefined {
  return typeof given === "string" && TRACEPARENT.test(given) ? given : undefined;
}

/** The headers that pass a job's trace on to whoever runs it. */
export function traceHeaders(job: { request_id: string | null; traceparent: string | null }): Record<string, string> {
  return {
    ...(job.request_id && { "x-request-id": job.request_id }),
    ...(job.traceparent && { traceparent: job.traceparent }),
  };
}
