import { setTimeout as sleep } from "node:timers/promises";
import { expect, inject, onTestFinished, test } from "vitest";
import { startPostgres } from "../../scripts/postgres.js";
import { inDatabase, newDatabase, onEachStore, startNode } from "../support/gateway.ts";
import { LOADS } from "../support/kill-load.ts";

const KILLS = Number(process.env.FOYER_KILLS ?? 6);
const NO_LIMITS = ["--rate-limit", "0", "--public-rate-limit", "0", "--public-daily-limit", "10000000"];
const OPTIONS = { flags: [...NO_LIMITS, "--node-lease", "2s", "--worker-lease", "2s"] };
const CALLERS_PER_LOAD = 2;
/** The time for each step. It grows with the number of kills, since a long run has many calls to check. */
const PATIENCE = { timeout: 60_000 + KILLS * 3000, interval: 10 };

function repeatedly(count, work) {
  return Promise.all(Array.from({ length: count }, work));
}

/** Makes one sort of call until it has the answers that it `wants`, and remembers each. */
class Callers {
  readonly name: string;
  readonly load;
  readonly nodes;
  answers = [];
  answered = 0;
  wants = 0;
  inFlight = 0;
  inFlightAtFaults = 0;
  #isRunning = true;
  #ended;

  constructor(name, load, nodes) {
    Object.assign(this, { name, load, nodes });
    onTestFinished(() => void this.stop());
    this.#ended = repeatedly(CALLERS_PER_LOAD, () => this.#keepCalling());
  }

  stop() {
    this.#isRunning = false;
    return this.#ended;
  }

  /** Repeats every call, and checks each promise against the effects that the other side saw. */
  async check() {
    const results = [];
    let next = 0;
    await repeatedly(8, async () => {
      for (let n = next++; n < this.answers.length; n = next++) {
        while (!results[n]) results[n] = await this.#ask(n);
        // Only a late report may change an answer, and only one that was "unknown".
        if (this.answers[n] && this.answers[n].outcome !== "unknown") expect(results[n]).toEqual(this.answers[n]);
      }
    });
    const effects = await this.load.effects();
    const withEffect = new Set(effects);
    expect(effects.length, `${this.name}: an effect was repeated`).toBe(withEffect.size);
    const isTrue = ({ outcome }, n) => outcome === "unknown" || outcome === (withEffect.has(n) ? "sent" : "refused");
    expect(results.filter((result, n) => !isTrue(result, n))).toEqual([]);
    const unknown = results.filter(({ outcome }) => outcome === "unknown").length;
    expect(unknown, this.name).toBeLessThanOrEqual(this.inFlightAtFaults);
    return { calls: results.length, effects: effects.length, inFlightAtFaults: this.inFlightAtFaults, unknown };
  }

  async #keepCalling() {
    while (this.#isRunning) {
      if (this.answered >= this.wants || this.nodes.every(({ isDown }) => isDown)) {
        await sleep(20);
        continue;
      }
      const n = this.answers.push(undefined) - 1;
      this.answers[n] = await this.#ask(n);
      if (this.answers[n]) this.answered++;
    }
  }

  async #ask(n) {
    const up = this.nodes.filter(({ isDown }) => !isDown);
    this.inFlight++;
    const answer = await this.load.call(up[Math.floor(Math.random() * up.length)], n).catch(() => undefined);
    this.inFlight--;
    if (!answer) await sleep(50);
    return answer;
  }
}

/** Keeps every sort of call going through a number of faults, and gives the tally of each sort. */
async function underLoad(nodes, faults, causeFault) {
  const loads = [];
  for (const [name, setUp] of Object.entries(LOADS)) loads.push({ name, load: await setUp(nodes) });
  const all = loads.map(({ name, load }) => new Callers(name, load, nodes));
  const askForMore = (answers) => {
    for (const callers of all) callers.wants = callers.answered + answers;
  };
  const untilEachIsAnswered = () => {
    askForMore(1);
    const waiting = () => all.filter(({ answered, wants }) => answered < wants).map(({ name }) => name);
    return expect.poll(waiting, PATIENCE).toEqual([]);
  };
  const answersInAll = () => all.reduce((sum, { answered }) => sum + answered, 0);
  for (let round = 0; round < faults; round++) {
    await untilEachIsAnswered();
    // Counting answers, and not time, puts the fault at any stage of a call however slow the machine is.
    askForMore(Number.POSITIVE_INFINITY);
    const answersAtFault = answersInAll() + Math.random() * all.length * CALLERS_PER_LOAD;
    await expect.poll(answersInAll, PATIENCE).toBeGreaterThan(answersAtFault);
    for (const callers of all) callers.inFlightAtFaults += callers.inFlight;
    askForMore(1);
    await causeFault(round);
    for (const { load } of loads) load.afterRestart?.();
  }
  await untilEachIsAnswered();
  await Promise.all(all.map((callers) => callers.stop()));
  const tallies = {};
  for (const callers of all) tallies[callers.name] = await callers.check();
  await expect.poll(() => inDatabase(nodes[0].database, "select id from jobs where finished_at is null")).toEqual([]);
  return tallies;
}

onEachStore((store) => {
  test(
    "killed again and again under load, it loses no result, repeats no effect and oversells no slot",
    async () => {
      const database = await newDatabase(store);
      const nodes = await repeatedly(store === "sqlite" ? 1 : 2, () => startNode(database, OPTIONS));
      const tallies = await underLoad(nodes, KILLS, async (round) => {
        const index = round % nodes.length;
        nodes[index].isDown = true;
        await nodes[index].kill();
        nodes[index] = await startNode(database, OPTIONS);
        if (round % 50 === 49) console.log(`${store}: ${round + 1} of ${KILLS} kills`);
      });
      if (process.env.FOYER_KILLS) console.table(tallies);
      // Otherwise no kill met a call, and the test showed nothing.
      expect(Object.values(tallies).some(({ unknown }) => unknown > 0)).toBe(true);
    },
    180_000 + KILLS * 60_000,
  );
});

test.runIf(inject("postgresUrl"))("service returns by itself after PostgreSQL crashes under load", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  await underLoad([await startNode(await newDatabase("postgres", postgres.url), OPTIONS)], 1, postgres.restart);
});
