import { messageOf } from "../../core/problem.ts";
import { errorFields } from "../base/log.ts";
import type { Definition } from "../catalog/definition.ts";
import type { Attempt, JobRow } from "../jobs/job.ts";
import { BUILT_INS } from "../kinds/builtin/builtin.ts";
import { deliver } from "../kinds/http/delivery.ts";
import { storeRequest } from "../kinds/inbox/storing.ts";
import { callProvider } from "../kinds/provider/provider-kind.ts";
import type { Services } from "../services/services.ts";

/** Makes one attempt at a job, and says honestly how far it got. */
export type Executor = (services: Services, job: JobRow, definition: Definition) => Promise<Attempt>;

const runBuiltIn: Executor = async (_services, job) => {
  try {
    return { outcome: "sent", output: BUILT_INS.get(job.action_name)?.run(JSON.parse(job.input)) ?? {} };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return { outcome: "not_sent", errorType: "invalid_input", error: messageOf(error) };
  }
};

/** Workers are absent: they come for their jobs. */
const EXECUTORS: Partial<Record<Definition["kind"], Executor>> = {
  builtin: runBuiltIn,
  http: deliver,
  inbox: storeRequest,
  provider: callProvider,
};

export const execute: Executor = async (services, job, definition) => {
  try {
    const executor = EXECUTORS[definition.kind];
    if (!executor) throw new Error(`No executor runs ${definition.kind} actions.`);
    return await executor(services, job, definition);
  } catch (error) {
    services.log("error", "executor_failed", { job_id: job.id, ...errorFields(error) });
    return {
      outcome: "unknown",
      errorType: "internal_error",
      error: "The gateway failed during the call. Its log has the cause.",
    };
  }
};
