import { spawnSync } from "node:child_process";
import { renameSync, rmSync, statfsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { openDatabase } from "../../src/gateway/store/open.ts";
import { sql } from "../../src/gateway/store/sql.ts";
import { folder } from "../support/command.ts";
import { ENV, gatewayOn, inDatabase, newDatabase, startNode } from "../support/gateway.ts";

// What the gateway does when its machine is short of room, or its clock is set.

const MIB = 1024 * 1024;

/** Linux lets any user mount a disk in memory, for one process alone. */
function withDiskAt(path, bytes) {
  const script = `mount -t tmpfs -o size=${bytes} disk "$0" && exec "$@"`;
  return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, path];
}

function canMountDisks() {
  const [command, ...args] = withDiskAt("/mnt", MIB);
  return spawnSync(command, [...args, "true"]).status === 0;
}

async function gatewayOnDiskOf(bytes) {
  const path = folder();
  const options = { launcher: withDiskAt(path, bytes), flags: ["--rate-limit", "0"] };
  const gateway = await startNode(join(path, "gateway.db"), options);
  return { gateway, disk: `/proc/${gateway.pid}/root${path}` };
}

async function readinessOf(gateway) {
  const { status, body } = await gateway.send("GET", "/readyz");
  return `${status} ${body.status}`;
}

describe.runIf(canMountDisks())("on a small disk", () => {
  test("the write-ahead log leaves room for the data", async () => {
    const { gateway, disk } = await gatewayOnDiskOf(8 * MIB);
    let largestLog = 0;
    // These calls write more than twice the disk's size to the log.
    for (let call = 0; call < 300; call++) {
      expect((await gateway.invoke("time.now", {}, `k${call}`)).body.status).toBe("completed");
      largestLog = Math.max(largestLog, statSync(join(disk, "gateway.db-wal")).size);
    }
    expect(largestLog).toBeLessThan(2 * MIB);
    expect(await readinessOf(gateway)).toBe("200 ready");
  });

  test("/readyz fails while the disk is full, and passes once there is room", async () => {
    const { gateway, disk } = await gatewayOnDiskOf(8 * MIB);
    const { bavail, bsize } = statfsSync(disk);
    writeFileSync(join(disk, "filler"), Buffer.alloc(bavail * bsize));
    expect(await readinessOf(gateway)).toBe("503 disk_full");
    expect(await gateway.get("/healthz")).toEqual({ status: "ok" });
    rmSync(join(disk, "filler"));
    await expect.poll(() => readinessOf(gateway)).toBe("200 ready");
    expect((await gateway.invoke("time.now")).body.status).toBe("completed");
  });
});

test.runIf(inject("postgresUrl"))("/readyz fails when PostgreSQL has no room for a job, until it has", async () => {
  const gateway = await gatewayOn("postgres");
  const refuse = "begin raise disk_full; end";
  await inDatabase(gateway.database, `create function refuse() returns trigger language plpgsql as '${refuse}'`);
  await inDatabase(gateway.database, "create trigger no_room before insert on jobs execute function refuse()");
  expect((await gateway.invoke("time.now")).status).toBe(503);
  expect(await readinessOf(gateway)).toBe("503 disk_full");
  await inDatabase(gateway.database, "drop trigger no_room on jobs");
  await expect.poll(() => readinessOf(gateway)).toBe("200 ready");
});

test("SQLite's commits ask for the full sync that macOS needs", async () => {
  const database = await openDatabase(await newDatabase("sqlite"));
  onTestFinished(() => database.close());
  const settings = await database.transaction((writer) =>
    writer.query(sql`select * from pragma_fullfsync, pragma_synchronous`),
  );
  expect(settings).toEqual([{ fullfsync: 1, synchronous: 2 }]);
});

/** Loaded into the gateway, this moves its clocks by the amounts in a file. A step moves only the time of day. */
const CLOCKS = `
  import { readFileSync } from "node:fs";
  const moved = () => JSON.parse(readFileSync(new URL("moved.json", import.meta.url), "utf8"));
  const [timeOfDay, timer] = [Date.now, performance.now.bind(performance)];
  Date.now = () => timeOfDay() + moved().passedMs + moved().stepMs;
  performance.now = () => timer() + moved().passedMs;`;

test.each([
  ["forward", 3_600_000],
  ["back", -3_600_000],
])("a rate limit lasts its minute, though the clock is set %s an hour", async (_direction, stepMs) => {
  const root = folder({ "clocks.mjs": CLOCKS, "moved.json": { passedMs: 0, stepMs: 0 } });
  const move = (passedMs) => {
    writeFileSync(join(root, "next.json"), JSON.stringify({ passedMs, stepMs }));
    renameSync(join(root, "next.json"), join(root, "moved.json"));
  };
  const env = { ...ENV, NODE_OPTIONS: `--import=${pathToFileURL(join(root, "clocks.mjs"))}` };
  const gateway = await gatewayOn("sqlite", { env, flags: ["--rate-limit", "1"] });
  await gateway.get("/v1/me");

  move(0);
  const { status, headers } = await gateway.send("GET", "/v1/me");
  expect(status).toBe(429);
  expect(Number(headers.get("retry-after"))).toBeLessThanOrEqual(60);
  const resetsInMs = Number(headers.get("x-ratelimit-reset")) * 1000 - (Date.now() + stepMs);
  expect(resetsInMs).toBeGreaterThan(0);
  expect(resetsInMs).toBeLessThanOrEqual(61_000);

  move(60_000);
  expect((await gateway.send("GET", "/v1/me")).status).toBe(200);
});
