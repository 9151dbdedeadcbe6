import { on, once } from "node:events";
import { expect, onTestFinished } from "vitest";
import WebSocket from "ws";
import { Worker } from "../../dist/sdk/worker.js";

export function untilReady(gateway, name) {
  return expect.poll(async () => (await gateway.get(`/v1/catalog/actions/${name}`)).readiness).toBe("ready");
}

/** Our own worker. `ended` gives the error that it ended with, if any. */
export function runWorker(url, apiKey, handlers, options = {}) {
  const worker = new Worker({ url, apiKey, handlers, ...options });
  const ended = worker.run().catch((error) => error);
  onTestFinished(() => worker.stop());
  return { worker, ended };
}

/** A worker that the test moves frame by frame. */
export async function manualWorker(url, key, actionNames, register = {}) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/v1/workers/socket`, {
    headers: { authorization: `Bearer ${key}` },
  });
  onTestFinished(() => socket.terminate());
  const frames = on(socket, "message");
  await once(socket, "open");
  const next = async (...types) => {
    for (;;) {
      const frame = JSON.parse((await frames.next()).value[0]);
      if (types.includes(frame.type)) return frame;
    }
  };
  const ask = (frame, replyType) => {
    socket.send(JSON.stringify(frame));
    return next(replyType, "error");
  };
  const registered = await ask(
    { type: "worker.register", worker_instance_id: crypto.randomUUID(), action_names: actionNames, ...register },
    "worker.registered",
  );
  const claim = async () => (await ask({ type: "jobs.claim", available_slots: 1 }, "jobs.claimed")).jobs;
  const take = async () => {
    await next("work.available");
    return (await claim())[0];
  };
  const report = ({ id, lease_token }, fields) =>
    ask({ type: "job.report", job_id: id, lease_token, ...fields }, "job.report.ack");
  return { socket, registered, next, ask, claim, take, report };
}
