import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { settleOverdue } from "../../src/gateway/jobs/transitions.ts";
import { openDatabase } from "../../src/gateway/store/open.ts";
import { list, sql } from "../../src/gateway/store/sql.ts";
import { gatewayOn, onEachStore } from "../support/gateway.ts";
import { checkProperty, RUNS } from "../support/properties.ts";
import { manualWorker } from "../support/workers.ts";

const ACTIONS = {
  once: { idempotent: false, held: false },
  again: { idempotent: true, held: false },
  held_once: { idempotent: false, held: true },
  held_again: { idempotent: true, held: true },
};
const SCENARIOS = 5;
const JOBS = 12;
const HOUR_MS = 3_600_000;

/** What one worker does in one round. Each kind of move reads only the choices that it needs. */
const move = fc.record({
  kind: fc.constantFrom(
    "claim",
    "claim",
    "report",
    "report",
    "wait",
    "wait",
    "wait",
    "decide",
    "decide",
    "cancel",
    "resolve",
  ),
  // Null stands for the round's contested job, so that most moves race over that one.
  job: fc.oneof({ arbitrary: fc.constant(null), weight: 2 }, fc.nat(JOBS - 1)),
  lease: fc.nat(4),
  status: fc.constantFrom("completed", "failed", "cancelled"),
  outcome: fc.constantFrom("sent", "not_sent"),
  approves: fc.nat(4).map((n) => n > 0),
  // Moves that end a job take effect only on some rolls, or few jobs would ever run.
  roll: fc.nat(5),
});
const round = fc.record({ contested: fc.nat(JOBS - 1), moves: fc.tuple(move, move, move) });
// The rounds come first, because fast-check shrinks in order and dropping rounds helps most.
const scenario = fc.record({
  rounds: fc.array(round, { maxLength: 100, size: "max" }),
  actions: fc.array(fc.constantFrom(...Object.keys(ACTIONS)), { minLength: JOBS, maxLength: JOBS }),
});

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
function movesOf({ gateway, approver, database, lapse }, stories) {
  const told = ({ status }) => {
    expect([200, 409]).toContain(status);
    return status === 200;
  };
  const claim = async (_story, worker) => {
    await database.query(sql`update jobs set run_at = now_ms() where finished_at is null`);
    for (const lease of await worker.claim()) stories.find(({ id }) => id === lease.id).leases.push(lease);
  };
  let reportsMade = 0;
  const report = async (story, worker, choices) => {
    const lease = story.leases[choices.lease % story.leases.length];
    const said = { status: choices.status, result: { n: reportsMade++ } };
    const reply = lease && (await worker.report(lease, said));
    if (reply?.error) expect(reply.error.code).toBe("stale_lease");
    else if (reply) (reply.duplicate ? story.duplicates : story.reports).push({ ...said, lease });
  };
  const cancel = async (story, _worker, { roll }) => {
    if (roll >= (story.leases.length > 0 ? 3 : 1)) return;
    if (told(await gateway.send("POST", `/v1/jobs/${story.id}/cancel`))) story.cancelled = true;
  };
  const resolve = async (story, _worker, { outcome }) => {
    if (told(await gateway.send("POST", `/v1/jobs/${story.id}/resolve`, { outcome }))) story.resolutions.push(outcome);
  };
  const decide = async (story, _worker, { approves: value }) => {
    const path = `/v1/interactions/${story.interactionId}/respond`;
    if (story.held && told(await approver.send("POST", path, { value }))) story.decisions.push(value);
  };
  const wait = async (story, _worker, { roll }) => {
    if (story.leases.length > 0 || roll === 0) await lapse([story.id]);
  };
  return { claim, report, wait, decide, cancel, resolve };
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

async function play(setting, { actions, rounds }) {
  const { gateway, workers, database, lapse } = setting;
  const invoke = ({ name, key }) => gateway.invoke(name, {}, key, { timeout_seconds: 1 });
  const stories = await Promise.all(
    actions.map(async (name) => {
      const call = { name, key: crypto.randomUUID() };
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

  const perform = movesOf(setting, stories);
  try {
    for (const { contested, moves } of rounds) {
      // The moves of one round race each other.
      await Promise.all(
        moves.map((made, index) => perform[made.kind](stories[made.job ?? contested], workers[index], made)),
      );
      await check();
    }
  } finally {
    // This ends every job, even after a failure, so that the next scenario cannot claim one. A running job may
    // wait for a retry first, so it takes two steps.
    await lapse(ids);
    await lapse(ids);
  }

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
      const property = fc.asyncProperty(scenario, async (chosen) => {
        for (const outcome of await play(setting, chosen)) outcomes.add(outcome);
      });
      // Shrinking stops before the test's own time limit, so that the smallest failure so far is reported.
      const limits = { interruptAfterTimeLimit: 80_000 * RUNS, markInterruptAsFailure: true };
      await checkProperty(SCENARIOS, property, { unbiased: true, ...limits });
      expect([...outcomes].sort()).toEqual(["not_sent", "sent", "unconfirmed", "unknown"]);
    },
    90_000 * RUNS,
  );
});
