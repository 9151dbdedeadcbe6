import { expect, onTestFinished, test } from "vitest";
import { Rights, USE } from "../../dist/gateway/access/rights.js";
import { listInvocations, listJobs, listOwnJobs } from "../../dist/gateway/jobs/lists.js";
import { dueQueues } from "../../dist/gateway/jobs/queues.js";
import { readDay } from "../../dist/gateway/kinds/inbox/day.js";
import { listRequests } from "../../dist/gateway/kinds/inbox/requests.js";
import { openDatabase } from "../../dist/gateway/store/open.js";
import { sql } from "../../dist/gateway/store/sql.js";
import { newDatabase, onEachStore } from "../support/gateway.ts";

// No answer shows how a store found it, so these tests ask the store itself. The benchmark has the timings.

const OWNER = { orgId: "org", id: "owner", rights: new Rights([USE]) };

async function opened(store) {
  const database = await openDatabase(await newDatabase(store));
  onTestFinished(() => database.close());
  return database;
}

onEachStore((store) => {
  test("calls and lists are answered while a search runs", async () => {
    const database = await opened(store);
    const readers = { search: database.searches, list: database.lists, call: database };
    for (const reader of Object.values(readers)) await reader.query(sql`select 1`);
    const long = sql`select count(*) from (
      with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < 5000000) select n from numbers) counted`;
    const answered = [];
    await Promise.all(
      Object.entries(readers).map(async ([name, reader]) => {
        await reader.query(name === "search" ? long : sql`select 1`);
        answered.push(name);
      }),
    );
    expect(answered.at(-1)).toBe("search");
  });
});

const invocations = (filter) => (database) => listInvocations(database, OWNER, { limit: 20, ...filter });

/** What SQLite would do for the queries that `read` makes. */
async function planOf(read) {
  const database = await opened("sqlite");
  const steps = [];
  const query = async (statement) => {
    steps.push(...(await database.lists.query(sql`explain query plan ${statement}`)).map(({ detail }) => detail));
    return [];
  };
  await read({ query, lists: { query } });
  return steps.join("\n");
}

test("SQLite steps from one queue to the next, past all the jobs between", async () => {
  expect(await planOf(dueQueues)).toContain("jobs_queued ((kind,org_id,action_name,id)>(?,?,?,?))");
});

test("SQLite finds a day's requests by their date", async () => {
  expect(await planOf((database) => readDay(database, OWNER, "2027-03-05"))).toMatch(
    /^SEARCH request_dates .*\(date=\?\)/,
  );
});

test.for([
  ["jobs_custom jobs_open jobs_platform", (database) => listJobs(database, OWNER, { limit: 20 })],
  ["jobs_by_action_name jobs_open", (database) => listJobs(database, OWNER, { limit: 20, action_name: "a" })],
  ["jobs_by_caller jobs_by_driver jobs_open", (database) => listOwnJobs(database, OWNER, { limit: 20 })],
  ["jobs_custom jobs_platform", invocations({ status: "failed" })],
  ["jobs_by_action_id", invocations({ action_id: "a" })],
  ["jobs_by_secret", invocations({ secret_version: 2 })],
  ["jobs_by_correlation", invocations({ correlation_id: "c", action_name: "a" })],
  ["inbox_by_status", (database) => listRequests(database, OWNER, { limit: 20 })],
  ["inbox_by_action", (database) => listRequests(database, OWNER, { limit: 20, action_name: "a" })],
])("SQLite reads a list from %s, and scans no table", async ([indexes, read]) => {
  const plan = await planOf(read);
  expect([...new Set(plan.match(/(?<=INDEX )(?:jobs|inbox)_\w+/g))].sort().join(" ")).toBe(indexes);
  expect(plan).not.toMatch(/SCAN (?:jobs|inbox_requests)/);
});
