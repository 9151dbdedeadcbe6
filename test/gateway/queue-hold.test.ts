import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { postgresProgram } from "../../scripts/postgres.js";
import { admin, adminJson, refusalWith } from "../support/admin.ts";
import { folder, run } from "../support/command.ts";
import {
  apiOf,
  gatewayOn,
  inDatabase,
  json,
  newDatabase,
  onEachStore,
  runScript,
  startNode,
} from "../support/gateway.ts";
import { BOOKING, postJson, withInbox } from "../support/inbox.ts";
import { mailServer } from "../support/providers.ts";
import { serve } from "../support/servers.ts";

const flags = ["--node-lease", "1s", "--public-url", "https://gateway.example.test"];
/** Every task that starts queued work has run twice by then. */
const TWO_ROUNDS_MS = 1200;

/** Backs a running gateway up as the manual says, and gives a new database that is restored from that. */
async function restoredCopyOf(store, database) {
  const file = join(folder(), "backup");
  if (store === "sqlite") return (await adminJson(database, `backup ${file}`)).file;
  const copy = await newDatabase(store);
  expect((await run(postgresProgram("pg_dump"), ["--format", "custom", "--file", file, database])).code).toBe(0);
  expect((await run(postgresProgram("pg_restore"), ["--dbname", copy, file])).code).toBe(0);
  return copy;
}

/** A restored database with every sort of open work, which its receivers would now accept. */
async function restoredWithOpenWork(store) {
  const gateway = await withInbox(await gatewayOn(store, { flags }));
  const mail = await mailServer();
  const approver = await gateway.member("User", { kind: "human" });
  let isRestored = false;
  let attempts = 0;
  const arrived = [];
  const receiver = await serve(({ url }, response) => {
    if (isRestored) json(response, { count: arrived.push(url.slice(1)) });
    else if (url === "/chat" || (url === "/retried" && ++attempts === 1)) response.writeHead(503).end();
  });
  const jobs = {};
  for (const [name, definition] of Object.entries({
    running: {},
    running_idempotent: { annotations: { idempotent: true } },
    retried: { annotations: { idempotent: true } },
    queued: { approval: { approver_ids: [approver.id] } },
    approved_later: { approval: { approver_ids: [approver.id] } },
    waiting: { approval: { approver_ids: [approver.id] } },
  })) {
    await gateway.post("/v1/actions", { name, endpoint_url: `${receiver.url}/${name}`, ...definition });
    jobs[name] = gateway.invoke(name, {}, "k", { timeout_seconds: 1 });
  }
  await gateway.notifyThrough(mail.credentials());
  const notify = { to: ["owner@example.test"], url: `${receiver.url}/chat` };
  await gateway.ok("PATCH", "/v1/actions/book_table", { notify });
  mail.faults.dropAt = "recipient";
  const { reference } = (
    await postJson(`${gateway.url}/public/default/book_table`, { ...BOOKING, email: "guest@example.test" })
  ).body;
  await gateway.ok("PATCH", `/v1/inbox/${reference}`, { status: "confirmed" });
  const retrying = "select 1 from inbox_requests where email_error is not null and guest_email_error is not null";
  await expect.poll(() => inDatabase(gateway.database, retrying)).toHaveLength(1);
  for (const name in jobs) jobs[name] = (await jobs[name]).body;

  expect(await admin(gateway.database, "queue hold")).toEqual(refusalWith("Stop every node"));
  const database = await restoredCopyOf(store, gateway.database);
  await gateway.kill();
  isRestored = true;
  mail.faults.dropAt = "";
  // By the time of the restore, every retry is due, and a queued job's deadline has passed.
  for (const statement of [
    "update jobs set state = 'queued' where action_name in ('queued', 'retried')",
    "update jobs set run_at = 0, due_at = 0 where state in ('queued', 'running')",
    "update notices set due_at = 0",
    "update inbox_requests set email_due_at = 0, guest_email_due_at = 0",
  ])
    await runScript(database, statement);
  return { database, jobs, arrived, mails: mail.mails, approver };
}

onEachStore((store) => {
  test("a restored queue waits on hold while new calls run, and each item runs only once it is released", async () => {
    const { database, jobs, arrived, mails, approver } = await restoredWithOpenWork(store);
    const { items } = await adminJson(database, "queue hold");
    expect(items.map(({ type, about }) => (type === "job" ? about : type)).sort()).toEqual([
      "approved_later",
      "email",
      "guest_email",
      "notice",
      "queued",
      "retried",
      "running_idempotent",
      "waiting",
    ]);
    const gateway = await startNode(database, { flags });
    const jobOf = (name) => gateway.get(`/v1/jobs/${jobs[name].job_id}`);
    const answer = `/v1/interactions/${jobs.approved_later.interaction_id}/respond`;
    await apiOf(gateway.url, approver.key).post(answer, { value: true });
    expect((await gateway.invoke("retried", {}, "new")).body.status).toBe("completed");
    await expect.poll(() => jobOf("running")).toMatchObject({ outcome: "unknown" });
    await sleep(TWO_ROUNDS_MS);
    expect([arrived.splice(0), mails]).toEqual([["retried"], []]);
    expect(gateway.output.stderr).toContain('"event":"queue_on_hold","items":8');
    expect((await admin(database, "queue list")).stdout).toMatch(
      new RegExp(`^${jobs.queued.job_id} +job +queued `, "m"),
    );

    expect(await admin(database, `queue release ${jobs.queued.job_id} job_other`)).toEqual(refusalWith("job_other"));
    expect((await admin(database, "queue cancel")).code).toBe(2);
    await adminJson(database, `queue release ${jobs.queued.job_id}`);
    await expect.poll(() => jobOf("queued")).toMatchObject({ status: "completed", outcome: "sent" });
    expect([arrived.splice(0), mails]).toEqual([["queued"], []]);

    expect((await adminJson(database, "queue release --all")).items).toHaveLength(7);
    await expect.poll(() => arrived.toSorted()).toEqual(["approved_later", "chat", "retried", "running_idempotent"]);
    await expect.poll(() => mails.flatMap(({ to }) => to).sort()).toEqual(["guest@example.test", "owner@example.test"]);
    expect(await jobOf("waiting")).toMatchObject({ state: "waiting" });
    expect(await adminJson(database, "queue list")).toEqual({ items: [] });
  });

  test("what is cancelled never runs, and its job is unknown until someone resolves it", async () => {
    const { database, jobs, arrived, mails } = await restoredWithOpenWork(store);
    await adminJson(database, "queue hold");
    const gateway = await startNode(database, { flags });
    expect((await adminJson(database, "queue cancel --all")).items).toHaveLength(8);
    await sleep(TWO_ROUNDS_MS);
    for (const name in jobs)
      expect((await gateway.invoke(name, {}, "k")).body).toMatchObject({
        job_id: jobs[name].job_id,
        outcome: "unknown",
      });
    await gateway.post(`/v1/jobs/${jobs.queued.job_id}/resolve`, { outcome: "sent", output: { found: true } });
    expect((await gateway.invoke("queued", {}, "k")).body.output).toEqual({ found: true });
    expect((await gateway.get("/v1/inbox")).items).toMatchObject([{ email_status: "failed" }]);
    expect([arrived, mails, await adminJson(database, "queue list")]).toEqual([[], [], { items: [] }]);
  });
});
