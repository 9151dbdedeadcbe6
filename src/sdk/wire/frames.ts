import * as z from "zod";
import type { Json, JsonObject } from "../../core/json.ts";
import { id } from "./common.ts";

const names = z.array(id).max(1000).nullish();
const claim = { available_slots: z.int().min(0).nullish(), queues: names, action_names: names };
const lease = { job_id: id, lease_token: id };

/** What a worker sends. Fields that Foyer has no use for are ignored. */
export const workerFrame = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("worker.register"),
    worker_instance_id: id,
    worker_session_token: z.string().max(200).nullish(),
    ...claim,
  }),
  z.object({ type: z.enum(["jobs.claim", "worker.ready"]), ...claim }),
  z.object({ type: z.literal("job.heartbeat"), ...lease }),
  z.object({
    type: z.literal("job.report"),
    ...lease,
    status: z.enum(["completed", "failed", "cancelled"]).default("completed"),
    result: z.custom<Json>().optional(),
    error_type: z.string().nullish(),
    error_message: z.string().nullish(),
  }),
  z.object({ type: z.enum(["worker.draining", "keepalive"]) }),
]);

export type WorkerFrame = z.output<typeof workerFrame>;

export interface LeaseTerms {
  readonly lease_duration_seconds: number;
  readonly heartbeat_cadence_seconds: number;
}

export interface ClaimedJob extends LeaseTerms {
  readonly id: string;
  readonly kind: "action_execution";
  readonly origin: string;
  readonly executor_kind: "customer_worker";
  readonly queue: "default";
  readonly action_name: string;
  readonly spec: { readonly parameters: JsonObject };
  readonly lease_token: string;
  readonly claim_attempt: number;
  readonly session_id?: string;
  readonly agent_turn_id?: string;
  readonly tool_call_id?: string;
  readonly request_id?: string;
  readonly traceparent?: string;
}

export type ServerFrame = { readonly message_id?: string } & (
  | { readonly type: "worker.registered"; readonly worker_session_token: string; readonly lease: LeaseTerms }
  | { readonly type: "jobs.claimed"; readonly jobs: readonly ClaimedJob[] }
  | { readonly type: "work.available" | "worker.drain" | "worker.draining.ack" }
  | {
      readonly type: "job.heartbeat.ack";
      readonly job_id: string;
      readonly cancel?: { readonly job_id: string; readonly reason?: string };
    }
  | { readonly type: "job.cancel"; readonly job_id: string; readonly reason?: string }
  | { readonly type: "job.report.ack"; readonly job_id: string; readonly duplicate?: boolean }
  | { readonly type: "error"; readonly error: { readonly code: string; readonly message: string } }
);
