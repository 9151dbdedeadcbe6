import { expect, onTestFinished, test } from "vitest";
import { settleOverdue } from "../../src/gateway/jobs/transitions.ts";
import { openDatabase } from "../../src/gateway/store/open.ts";
import { list, sql } from "../../src/gateway/store/sql.ts";
import { gatewayOn, onEachStore } from "../support/gateway.ts";
import { RUNS, seeded } from "../support/random.ts";
import { manualWorker } from "../support/workers.ts";

const ACTIONS = {
  once: { idempotent: false, held: false },
  again: { idempotent: true, held: false },
  held_once: { idempotent: false, held: true },
  held_again: { idempotent: true, held: true },
};
const [SEEDS, JOBS, ROUNDS] = [3, 12, 60];
const HOUR_MS = 3_600_000;

async function world(store) {
  const gateway = await gatewayOn(store, {
    flags: ["--rate-limit", "0", "--worker-lease", "1h", "--node-lease", "1m"],
  });
  const approver = await gateway.member("User", { kind: "human" });
  for (const [name, { idempotent, held }] of Object.entries(ACTIONS)) {
    const approval = held ? { approver_ids: [approver.id] } : undefined;
    await gateway.post("/v1/actions", { name, endpoint_kind: "worker", annotations: { idempotent }, approval });
  }
  const workers = await Promise.all([1, 2, 3].map(() => manualWorker(gateway.url, gateway.key, Object.keys(ACTIONS))));
  // The test is also a second node, so that it can make time pass and settle at once what is then overdue.
  const database = await openDatabase(gateway.database);
  onTestFinished(() => database.close());
  const lapse = async (ids) => {
    await database.query(sql`update jobs set due_at = now_ms() where id in ${list(ids)} and finished_at is null`);
    await settleOverdue(database, HOUR_MS);
  };
  return { gateway, approver, workers, database, lapse };
}

/** What can happen to jobs. Each move notes in the job's story what its maker was told. */
function movesOf({ gateway, approver, database, lapse }, stories, random) {
  const told = ({ status }) => {
    expect([200, 409]).toContain(status);
    return status === 200;
  };
  const claim = async (_story, worker) => {
    await database.query(sql`update jobs set run_at = now_ms() where finished_at is null`);
    for (const lease of await worker.claim()) stories.find(({ id }) => id === lease.id).leases.push(lease);
  };
  const report = async (story, worker) => {
    const lease = random.pick(story.leases);
    const said = { status: random.pick(["completed", "failed", "cancelled"]), result: { n: random.below(1e9) } };
    const reply = lease && (await worker.report(lease, said));
    if (reply?.error) expect(reply.error.code).toBe("stale_lease");
    else if (reply) (reply.duplicate ? story.duplicates : story.reports).push({ ...said, lease });
  };
  const cancel = async (story) => {
    if (told(await gateway.send("POST", `/v1/jobs/${story.id}/cancel`))) story.cancelled = true;
  };
  const resolve = async (story) => {
    const outcome = random.pick(["sent", "not_sent"]);
    if (told(await gateway.send("POST", `/v1/jobs/${story.id}/resolve`, { outcome }))) story.resolutions.push(outcome);
  };
  const decide = async (story) => {
    const value = random.below(5) > 0;
    const path = `/v1/interactions/${story.interactionId}/respond`;
    if (story.held && told(await approver.send("POST", path, { value }))) story.decisions.push(value);
  };
  const wait = (story) => (story.leases.length > 0 || random.below(6) === 0) && lapse([story.id]);
  const cancelRarely = (story) => random.below(story.leases.length > 0 ? 2 : 6) === 0 && cancel(story);
  return [claim, claim, report, report, wait, wait, wait, decide, decide, cancelRarely, resolve];
}

function checkPromises(story, job, before) {
  const { idempotent, held, leases, reports, duplicates, resolutions, decisions } = story;
  const hasEnded = ["completed", "failed"].includes(job.state);
  expect(job.finished_at !== null, "only an ended job has a finish time").toBe(hasEnded);
  expect(job.state === "completed", "only a completed job was sent").toBe(job.outcome === "sent");
  expect(leases.length, "times handed out").toBeLessThanOrEqual(idempotent ? 5 : 1);
  expect(decisions.length, "decisions").toBeLessThanOrEqual(1);
  expect(reports.length, "reports recorded").toBeLessThanOrEqual(1);
  expect(resolutions.length, "resolutions").toBeLessThanOrEqual(1);
  if (held && !decisions[0]) expect(leases, "runs with no approval").toEqual([]);
  if (before.cancelled) expect(leases.length, "runs after a cancel").toBe(before.leases);
  if (before.job?.finished_at) expect([hasEnded, leases.length], "an end is for good").toEqual([true, before.leases]);
  if (before.job?.finished_at && before.job.outcome !== "unknown") expect(job, "a known end").toEqual(before.job);

  if (resolutions[0]) expect(job.outcome, "a resolution holds").toBe(resolutions[0]);
  else if (reports[0]?.status === "completed") expect(job.output).toBe(JSON.stringify(reports[0].result));
  else if (hasEnded) {
    const isDoubtful = leases.length > (reports[0] ? 1 : 0);
    const honest = isDoubtful ? ["unknown"] : reports[0] ? ["unconfirmed"] : ["not_sent"];
    // A claim whose lease ran out on its way to the worker leaves a doubt that the story cannot see.
    expect(job.attempt > leases.length ? [...honest, "unknown"] : honest, "an honest outcome").toContain(job.outcome);
  }
  if (!resolutions[0])
    for (const { lease } of duplicates) expect(reports[0]?.lease, "a duplicate has an original").toBe(lease);
}

async function play(setting, seed) {
  const { gateway, workers, database, lapse } = setting;
  const random = seeded(seed);
  const invoke = ({ name, key }) => gateway.invoke(name, {}, key, { timeout_seconds: 1 });
  const stories = await Promise.all(
    random.list(JOBS, async (index) => {
      const call = { name: random.pick(Object.keys(ACTIONS)), key: `${seed} ${index}` };
      const { job_id: id, interaction_id: interactionId } = (await invoke(call)).body;
      const told = { leases: [], reports: [], duplicates: [], resolutions: [], decisions: [], cancelled: false };
      return { ...call, ...ACTIONS[call.name], id, interactionId, ...told, before: {} };
    }),
  );
  const ids = stories.map(({ id }) => id);
  const check = async () => {
    const jobs = await database.query(sql`select * from jobs where id in ${list(ids)}`);
    for (const story of stories) {
      const job = jobs.find(({ id }) => id === story.id);
      checkPromises(story, job, story.before);
      story.before = { job, cancelled: story.cancelled, leases: story.leases.length };
    }
  };

  const moves = movesOf(setting, stories, random);
  for (let round = 0; round < ROUNDS; round++) {
    // Moves of one round race each other, mostly over one job.
    const contested = random.pick(stories);
    await Promise.all(
      workers.map((worker) => random.pick(moves)(random.below(3) > 0 ? contested : random.pick(stories), worker)),
    );
    await check();
  }

  // A running job may wait for a retry first. After that, none is open.
  await lapse(ids);
  await lapse(ids);
  await check();
  expect(stories.filter(({ before }) => before.job.finished_at === null)).toEqual([]);
  for (const story of stories.filter(({ before }) => before.job.outcome !== "not_sent"))
    expect((await invoke(story)).body.job_id, "a repeat joins").toBe(story.id);
  return stories.map(({ before }) => before.job.outcome);
}

onEachStore((store) => {
  test(
    "whatever happens to jobs, and in whatever order, each keeps the promises made about it",
    async () => {
      const setting = await world(store);
      const outcomes = new Set();
      for (let seed = 1; seed <= SEEDS * RUNS; seed++) {
        const ended = await play(setting, seed).catch((error) => {
          error.message = `Seed ${seed}: ${error.message}`;
          throw error;
        });
        for (const outcome of ended) outcomes.add(outcome);
      }
      expect([...outcomes].sort()).toEqual(["not_sent", "sent", "unconfirmed", "unknown"]);
    },
    90_000 * RUNS,
  );
});
