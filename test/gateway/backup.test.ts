import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, test } from "vitest";
import { admin, adminJson, refusalWith } from "../support/admin.ts";
import { FOYER, folder, run } from "../support/command.ts";
import { gatewayOn, inDatabase, newDatabase, runScript, startNode } from "../support/gateway.ts";
import { BOOKING, inboxOn } from "../support/inbox.ts";

const NO_LIMITS = ["--rate-limit", "0", "--public-rate-limit", "0", "--public-daily-limit", "1000000"];

function rowsOf(file, statement) {
  const database = new DatabaseSync(file, { readOnly: true });
  const rows = database.prepare(statement).all();
  database.close();
  return rows;
}

test("a backup under load is whole, private and can be served, and no call fails meanwhile", async () => {
  const gateway = await inboxOn("sqlite", { flags: NO_LIMITS });
  // With this much to copy, calls are stored during the copy.
  await inDatabase(gateway.database, "insert into settings values ('ballast', hex(zeroblob(20000000)))");
  const answers = [];
  let [next, isRunning] = [0, true];
  const visitors = Array.from({ length: 8 }, async () => {
    while (isRunning) answers.push(await gateway.book({ ...BOOKING, name: `Guest ${next++}` }));
  });
  await expect.poll(() => answers.length).toBeGreaterThan(20);
  const answeredBefore = answers.map(({ body }) => body.reference);
  const root = folder();
  const file = join(root, "guests'.db");
  const backup = await adminJson(gateway.database, `backup ${file}`).finally(() => {
    isRunning = false;
  });
  await Promise.all(visitors);

  expect(answers.filter(({ status }) => status !== 200)).toEqual([]);
  expect([backup, readdirSync(root)]).toEqual([{ file, bytes: statSync(file).size }, ["guests'.db"]]);
  if (process.platform !== "win32") expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(rowsOf(file, "pragma integrity_check")).toEqual([{ integrity_check: "ok" }]);
  const references = rowsOf(file, "select reference from inbox_requests").map(({ reference }) => reference);
  expect(references).toEqual(expect.arrayContaining(answeredBefore));
  expect(references.length).toBeLessThan(answers.length);
  // A call's job and its count against the day's limit are in different tables, and are written together.
  expect(rowsOf(file, "select sum(used) as calls from daily_counts")).toEqual(
    rowsOf(file, "select count(*) as calls from jobs"),
  );
  const restored = await startNode(file);
  expect(await restored.get(`/v1/inbox/${answeredBefore[0]}`)).toMatchObject({ reference: answeredBefore[0] });
});

test("it replaces no file, and says what is wrong with the database or the folder", async () => {
  const { database } = await gatewayOn("sqlite");
  const root = folder({ "earlier.db": "an earlier backup", "empty.db": "", "text.db": "words ".repeat(100) });
  const at = (name) => join(root, name);
  for (const [source, target, words] of [
    [database, at("earlier.db"), "already exists"],
    [database, database, "already exists"],
    [database, at("missing/new.db"), "a folder that you can write to"],
    [at("missing.db"), at("new.db"), "There is no database"],
    [at("empty.db"), at("new.db"), "is not a gateway's database"],
    [at("text.db"), at("new.db"), "not a database"],
    ["postgres://user:password@127.0.0.1/foyer", at("new.db"), "pg_dump --format custom"],
  ])
    expect(await admin(source, `backup ${target}`)).toEqual(refusalWith(words));
  expect(readdirSync(root).sort()).toEqual(["earlier.db", "empty.db", "text.db"]);
  expect(readFileSync(at("earlier.db"), "utf8")).toBe("an earlier backup");
});

test.runIf(spawnSync("prlimit", ["--version"]).status === 0)("a backup with no room leaves no file", async () => {
  const [{ database }, root] = [await gatewayOn("sqlite"), folder()];
  const command = [process.execPath, FOYER, "gateway", "admin", "backup", join(root, "new.db"), "--database", database];
  expect(await run("prlimit", ["--fsize=100000", ...command])).toEqual(refusalWith("free space"));
  expect(readdirSync(root)).toEqual([]);
});

test("a database of an earlier version is copied as it is, and not migrated", async () => {
  const [database, file] = [await newDatabase("sqlite"), join(folder(), "before-upgrade.db")];
  await runScript(database, readFileSync(new URL("../fixtures/gateway-1/sqlite.sql", import.meta.url), "utf8"));
  await adminJson(database, `backup ${file}`);
  for (const copy of [database, file]) expect(rowsOf(copy, "select version from migrations")).toEqual([{ version: 1 }]);
});
