import { setTimeout as sleep } from "node:timers/promises";
import { expect, inject, onTestFinished, test } from "vitest";
import { startPostgres } from "../../scripts/postgres.js";
import { inDatabase, json, newDatabase, onEachStore, startNode } from "../support/gateway.ts";

const OPTIONS = { flags: ["--rate-limit", "0", "--node-lease", "2s"] };
const CALLERS = 16;

/** Keeps callers busy while `disturb` runs, then checks every promise against the effects at the endpoint. */
async function underLoad(nodes, disturb) {
  const { requests } = await nodes[0].httpAction("charge", ({ body }, response) =>
    sleep(Math.random() * 10).then(() => json(response, JSON.parse(body).parameters)),
  );
  const answers = new Map();
  let [next, inFlight, running] = [0, 0, true];
  const ask = async (n) => {
    inFlight++;
    const answer = await nodes[Math.floor(Math.random() * nodes.length)]
      .invoke("charge", { n }, `k${n}`)
      .catch(() => undefined);
    inFlight--;
    return answer?.status === 200 ? answer.body : undefined;
  };
  const callers = Array.from({ length: CALLERS }, async () => {
    while (running) {
      const n = next++;
      answers.set(n, await ask(n));
      if (!answers.get(n)) await sleep(100);
    }
  });
  const moreEffects = (count) => expect.poll(() => requests.length).toBeGreaterThan(requests.length + count);
  const inFlightAtFaults = await disturb({ moreEffects, inFlight: () => inFlight });
  await moreEffects(50);
  running = false;
  await Promise.all(callers);
  await expect.poll(() => inDatabase(nodes[0].database, "select id from jobs where finished_at is null")).toEqual([]);

  const unknown = [];
  const pending = [...answers];
  const repeatAll = async () => {
    for (let item = pending.pop(); item; item = pending.pop()) {
      const [n, acknowledged] = item;
      const repeat = await ask(n);
      if (acknowledged?.status === "completed") expect(repeat).toEqual(acknowledged);
      if (repeat.outcome === "unknown") unknown.push(n);
      else expect(repeat).toMatchObject({ status: "completed", output: { n } });
    }
  };
  await Promise.all(Array.from({ length: CALLERS }, repeatAll));
  const effects = requests.map(({ body }) => JSON.parse(body).parameters.n);
  expect(new Set(effects).size).toBe(effects.length);
  expect(new Set([...effects, ...unknown]).size).toBe(answers.size);
  expect(unknown.length).toBeLessThanOrEqual(inFlightAtFaults);
  return unknown;
}

onEachStore((store) => {
  test("killed again and again under load, it loses no result and repeats no effect", async () => {
    const database = await newDatabase(store);
    const nodes = await Promise.all((store === "sqlite" ? [1] : [1, 2]).map(() => startNode(database, OPTIONS)));
    const unknown = await underLoad(nodes, async ({ moreEffects, inFlight }) => {
      let atKills = 0;
      for (let round = 0; round < 8; round++) {
        await moreEffects(100);
        atKills += inFlight();
        await nodes[round % nodes.length].kill();
        nodes[round % nodes.length] = await startNode(database, OPTIONS);
      }
      return atKills;
    });
    // Otherwise no kill met a call, and the test showed nothing.
    expect(unknown.length).toBeGreaterThan(0);
  }, 180_000);
});

test.runIf(inject("postgresUrl"))("service returns by itself after PostgreSQL crashes under load", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  await underLoad([await startNode(await newDatabase("postgres", postgres.url), OPTIONS)], async ({ moreEffects }) => {
    await moreEffects(100);
    postgres.restart();
    return CALLERS;
  });
});
