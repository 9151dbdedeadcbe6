import { listOf, pageOf } from "../../../../sdk/wire/common.ts";
import * as wire from "../../../../sdk/wire/jobs.ts";
import { ADMIN, USE } from "../../../access/rights.ts";
import { cancelJob, resolveJob } from "../../../jobs/control.ts";
import * as history from "../../../jobs/history.ts";
import { presentJob } from "../../../jobs/job.ts";
import { listInvocations, listJobs } from "../../../jobs/lists.ts";
import { drainWorker, onlineWorkers, presentWorker } from "../../../kinds/worker/presence.ts";
import { route } from "../../http/route.ts";

export const jobRoutes = [
  route({
    method: "GET",
    path: "/v1/action-invocations",
    summary: "List finished calls, newest first",
    permissions: [USE],
    query: wire.invocationQuery,
    reply: pageOf(wire.invocation),
    handle: ({ caller, query }, { database }) => listInvocations(database, caller, query),
  }),
  route({
    method: "GET",
    path: "/v1/jobs",
    summary: "List jobs, newest first",
    permissions: [],
    query: wire.jobQuery,
    reply: pageOf(wire.job),
    handle: ({ caller, query }, { database }) => listJobs(database, caller, query),
  }),
  route({
    method: "GET",
    path: "/v1/jobs/{id}",
    summary: "Read a job",
    permissions: [],
    reply: wire.job,
    handle: async ({ caller, params }, { database }) => presentJob(await history.findJob(database, caller, params.id)),
  }),
  route({
    method: "POST",
    path: "/v1/jobs/{id}/cancel",
    summary: "Cancel a job, as its caller or an admin",
    permissions: [],
    body: wire.cancelRequest,
    example: { reason: "No longer needed." },
    reply: wire.job,
    handle: ({ caller, params, body }, gateway) => cancelJob(gateway, caller, params.id, body.reason),
  }),
  route({
    method: "POST",
    path: "/v1/jobs/{id}/resolve",
    summary: "Settle an unknown outcome, as the job's caller or an admin",
    permissions: [],
    body: wire.resolveRequest,
    example: { outcome: "sent", note: "The receiver's log has it." },
    reply: wire.job,
    handle: ({ caller, params, body }, { database }) => resolveJob(database, caller, params.id, body),
  }),
  route({
    method: "GET",
    path: "/v1/workers",
    summary: "List connected workers",
    permissions: [ADMIN],
    reply: listOf(wire.worker),
    handle: async ({ caller }, { database }) => ({
      items: (await onlineWorkers(database, caller.orgId)).map(presentWorker),
    }),
  }),
  route({
    method: "POST",
    path: "/v1/workers/{id}/drain",
    summary: "Tell a worker to finish its jobs and end",
    permissions: [ADMIN],
    reply: wire.worker,
    handle: ({ caller, params }, { database }) => drainWorker(database, caller, params.id),
  }),
];
