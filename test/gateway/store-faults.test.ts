import { execFileSync, spawnSync } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { startPostgres } from "../../scripts/postgres.js";
import { DatabaseUnavailable } from "../../src/gateway/base/errors.ts";
import { openDatabase } from "../../src/gateway/store/open.ts";
import { sql } from "../../src/gateway/store/sql.ts";
import { folder } from "../support/command.ts";
import { gate, gatewayOn, inDatabase, json, newDatabase, onEachStore, startNode } from "../support/gateway.ts";
import { BOOKING, inboxOn, withInbox } from "../support/inbox.ts";
import { runWorker, untilReady } from "../support/workers.ts";

const flags = ["--rate-limit", "0", "--public-rate-limit", "0", "--public-daily-limit", "100000", "--node-lease", "2s"];
const canLimitFiles = spawnSync("prlimit", ["--version"]).status === 0;

/** Past this size, every write of the process to a file fails, as on a full disk. */
function limitFiles({ pid }, bytes) {
  execFileSync("prlimit", ["--pid", String(pid), `--fsize=${bytes}:`]);
}

/** Visitors who each repeat their request until it is taken. At the end, each is in the inbox once, by its reference. */
async function withVisitors(gateway, disturb) {
  const references = new Map();
  const refusals = [];
  let [next, running] = [0, true];
  const visitors = Array.from({ length: 8 }, async () => {
    while (running) {
      const name = `Guest ${next++}`;
      const book = async () => {
        const { status, body } = await gateway.book({ ...BOOKING, name });
        if (status === 200) references.set(name, body.reference);
        else refusals.push(status);
        return status;
      };
      await expect.poll(book, { timeout: 60_000 }).toBe(200);
    }
  });
  const moreTaken = () => expect.poll(() => references.size).toBeGreaterThan(references.size + 30);
  await moreTaken();
  await disturb(() => expect.poll(() => refusals.length).toBeGreaterThan(0));
  await moreTaken();
  running = false;
  await Promise.all(visitors);

  expect(refusals.filter((status) => status !== 503)).toEqual([]);
  const stored = await inDatabase(gateway.database, "select input, reference from inbox_requests");
  expect(stored.map(({ input, reference }) => [JSON.parse(input).name, reference]).sort()).toEqual(
    [...references].sort(),
  );
}

test.runIf(canLimitFiles)("on a full disk it refuses new work, keeps results in hand, and recovers", async () => {
  const logFile = join(folder(), "log");
  const log = openSync(logFile, "a");
  onTestFinished(() => closeSync(log));
  const gateway = await withInbox(await gatewayOn("sqlite", { flags, log }));
  const { open, opened } = gate();
  const { requests } = await gateway.httpAction("charge", (_request, response) =>
    opened.then(() => json(response, { paid: true })),
  );
  const { job_id: jobId } = (await gateway.invoke("charge", {}, "early", { timeout_seconds: 1 })).body;

  await withVisitors(gateway, async (someoneIsRefused) => {
    limitFiles(gateway, 0);
    open();
    await someoneIsRefused();
    expect((await gateway.invoke("charge", {}, "late")).body.error.code).toBe("service_unavailable");
    expect((await gateway.get(`/v1/jobs/${jobId}`)).status).toBe("active");
    expect(requests).toHaveLength(1);
    expect((await gateway.send("GET", "/readyz")).status).toBe(503);
    limitFiles(gateway, "unlimited");
  });

  await expect.poll(async () => (await gateway.invoke("charge", {}, "early")).body.output).toEqual({ paid: true });
  expect((await gateway.invoke("charge", {}, "late", {})).body.status).toBe("completed");
  expect(requests).toHaveLength(2);
  await gateway.kill("SIGTERM");
  expect(readFileSync(logFile, "utf8")).toContain('"event":"stopped"');
  expect(await inDatabase(gateway.database, "select * from pragma_integrity_check")).toEqual([
    { integrity_check: "ok" },
  ]);
});

test("SQLite running out of room within a statement is an outage, and not a fault of ours", async () => {
  const database = await openDatabase(await newDatabase("sqlite"));
  onTestFinished(() => database.close());
  const insert = () =>
    database.query(sql`insert into settings values ('large', ${"x".repeat(100_000)}) returning name`);
  await database.transaction((transaction) => transaction.script("pragma max_page_count = 1"));
  await expect(insert()).rejects.toBeInstanceOf(DatabaseUnavailable);
  await database.transaction((transaction) => transaction.script("pragma max_page_count = 100000"));
  expect(await insert()).toEqual([{ name: "large" }]);
});

test.runIf(inject("postgresUrl"))("visitors and workers are served again after PostgreSQL crashes", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const gateway = await withInbox(await startNode(await newDatabase("postgres", postgres.url), { flags }));
  await gateway.post("/v1/actions", { name: "weigh", endpoint_kind: "worker" });
  const [begun, finished] = [gate(), gate()];
  let runs = 0;
  const weigh = () => {
    begun.open();
    return finished.opened.then(() => ({ run: ++runs }));
  };
  runWorker(gateway.url, gateway.key, { weigh });
  await untilReady(gateway, "weigh");
  await Promise.all([gateway.invoke("weigh", {}, "k", { timeout_seconds: 1 }), begun.opened]);

  await withVisitors(gateway, async () => {
    postgres.restart();
    finished.open();
  });
  expect((await gateway.invoke("weigh", {}, "k")).body.output).toEqual({ run: 1 });
  await untilReady(gateway, "weigh");
  expect((await gateway.invoke("weigh")).body.output).toEqual({ run: 2 });
});

test.runIf(inject("postgresUrl"))("a running node outlives another node's migration", async () => {
  const gateway = await gatewayOn("postgres");
  const { id } = await gateway.post("/v1/roles", { name: "role", permissions: [] });
  const statuses = new Set();
  const change = async () => {
    const { status } = await gateway.send("PATCH", `/v1/roles/${id}`, { description: "Changed" });
    statuses.add(status);
    return status;
  };
  await change();
  await inDatabase(gateway.database, "alter table roles add column later text");
  await expect.poll(change).toBe(200);
  expect(statuses).not.toContain(500);
});

onEachStore((store) => {
  test.each([
    ["stored", "select 1"],
    ["not stored", "delete from inbox_requests"],
  ])("a visitor's repeat settles a request that an outage left unknown, and %s", async (_name, undo) => {
    const gateway = await inboxOn(store);
    await gateway.book();
    await inDatabase(gateway.database, undo);
    await inDatabase(
      gateway.database,
      "update jobs set state = 'failed', outcome = 'unknown', output = null, error_type = 'start_deadline'",
    );
    const { status, body } = await gateway.book();
    expect([status, await gateway.requests()]).toMatchObject([200, [{ reference: body.reference }]]);
    expect((await gateway.get("/v1/jobs")).items).toMatchObject([{ status: "completed", outcome: "sent" }]);
  });
});
