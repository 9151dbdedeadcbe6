import { setTimeout as sleep } from "node:timers/promises";
import { expect, inject, test } from "vitest";
import {
  CAPACITY,
  daysAfter,
  FRIDAY,
  pushedRestaurant,
  restaurant,
  SATURDAY,
  TABLE_FIELDS,
  table,
} from "../support/bookings.ts";
import { save } from "../support/command.ts";
import { gatewayOn, inDatabase, newDatabase, onEachStore, startNode } from "../support/gateway.ts";
import { postJson, withInbox } from "../support/inbox.ts";

const OPTIONS = { flags: ["--public-rate-limit", "0", "--node-lease", "2s"] };

async function restaurantOn(gateway, rules = { capacity: CAPACITY }) {
  const inbox = await withInbox(gateway, TABLE_FIELDS);
  const change = (changes) => inbox.send("PATCH", "/v1/actions/book_table", changes);
  expect((await change(rules)).status).toBe(200);
  const free = async (query) => (await fetch(`${inbox.publicUrl}/availability?${query}`)).json();
  return { ...inbox, change, free };
}

onEachStore((store) => {
  test("a full slot is refused with the nearest free ones, and no value gets round it", async () => {
    const { book, free, requests, invoke } = await restaurantOn(await gatewayOn(store, OPTIONS));
    const first = await book(table(38));
    await book(table(40, { time: "18:00" }));
    const refused = await book(table(3), { origin: "https://site.example.test" });
    expect([refused.status, refused.headers.get("foyer-outcome")]).toEqual([409, "refused"]);
    expect(refused.headers.get("access-control-expose-headers")).toContain("foyer-outcome");
    expect(refused.body.error.message).toContain(`Nearest free: ${FRIDAY} 20:00, ${SATURDAY} 19:00`);
    expect(refused.body.error.details.nearest[0]).toEqual({ date: FRIDAY, time: "20:00", free: 40 });
    expect((await book(table(38))).body.reference).toBe(first.body.reference);

    expect((await book(table(3, { time: "19:00:00" }))).status).toBe(409);
    expect((await book(table(Number.MAX_SAFE_INTEGER))).status).toBe(409);
    const times = ["19:00:01", "19:01"].map((time) => table(3, { time }));
    const dates = ["2020-01-03", ...[2, 7, 91].map((days) => daysAfter(FRIDAY, days))].map((date) =>
      table(1, { date }),
    );
    for (const input of [table(-5), table(0), table(0.5), ...times, ...dates])
      expect((await book(input)).status, JSON.stringify(input)).toBe(400);
    expect((await invoke("book_table", table(3))).body).toMatchObject({ status: "failed", outcome: "not_sent" });
    expect(await requests()).toHaveLength(2);

    expect(await free(`date=${FRIDAY}`)).toEqual({
      time_zone: "UTC",
      has_more: false,
      slots: [
        { date: FRIDAY, time: "19:00", free: 2 },
        { date: FRIDAY, time: "20:00", free: 40 },
      ],
    });
    expect((await free(`date=${FRIDAY}/${daysAfter(FRIDAY, 8)}&time=18:00:00`)).slots.map(({ date }) => date)).toEqual([
      SATURDAY,
      daysAfter(SATURDAY, 7),
    ]);
    expect(await free(`date=${daysAfter(FRIDAY, 2)}`)).toMatchObject({ slots: [], nearest: { 0: { date: SATURDAY } } });
    for (const query of ["date=friday", "name=Ana", "time=19:10"])
      expect((await free(query)).error.code).toBe("bad_request");
    expect((await free("date=9999-12-31")).slots).toEqual([]);
  });

  test("requests from before a capacity count against it, also when its slots change", async () => {
    const { book, change, free } = await restaurantOn(await gatewayOn(store, OPTIONS), {});
    await book(table(30, { time: "19:00:00" }));
    await book(table(5, { time: "20:00" }));
    expect((await free("")).error.code).toBe("not_found");
    await change({ capacity: CAPACITY });
    expect((await free(`date=${FRIDAY}`)).slots.map((slot) => slot.free)).toEqual([40, 10, 35]);
    await change({ capacity: { per: ["date"], max: 3 } });
    expect((await free(`date=${FRIDAY}`)).slots).toEqual([{ date: FRIDAY, free: 1 }]);
    await change({ capacity: { per: [], max: 3 } });
    expect([(await book(table(1))).status, (await book(table(2))).status]).toEqual([200, 409]);
    expect((await change({ capacity: { per: ["name"], max: 3 } })).body.error.details.field).toBe("capacity.per");
    expect((await change({ input_fields: null })).body.error.details.field).toBe("capacity");
  });
});

test("today is the date in the action's time zone", async () => {
  const input_fields = { date: { type: "date", min: "today", max: "today" } };
  const { book, change } = await restaurantOn(await gatewayOn("sqlite", OPTIONS), { input_fields });
  // These zones are 25 hours apart, so they never have the same date.
  const [east, west] = [14, -11].map((hours) => new Date(Date.now() + hours * 3_600_000).toISOString().slice(0, 10));
  await change({ time_zone: "Pacific/Kiritimati" });
  expect([(await book({ date: west })).status, (await book({ date: east })).status]).toEqual([400, 200]);
  await change({ time_zone: "Pacific/Pago_Pago" });
  expect((await book({ date: west })).status).toBe(200);
  expect((await change({ time_zone: "Lisbon" })).status).toBe(400);
});

test("push and export carry the rules, and push removes those that a site drops", async () => {
  const gateway = await gatewayOn("sqlite");
  const { root, push } = await pushedRestaurant(gateway);
  const rules = { time_zone: "Europe/Lisbon", capacity: CAPACITY };
  expect(await gateway.get("/v1/catalog/actions/book_table")).toMatchObject(rules);
  expect((await gateway.get("/v1/configuration")).actions).toMatchObject([rules]);
  expect(await push()).toBe("unchanged");
  save(root, restaurant({ capacity: undefined, time_zone: "Asia/Tokyo" }));
  expect(await push()).toBe("updated");
  const { capacity, time_zone } = await gateway.get("/v1/catalog/actions/book_table");
  expect([capacity, time_zone]).toEqual([undefined, "Asia/Tokyo"]);
});

test.runIf(inject("postgresUrl"))(
  "200 requests for 40 seats on two nodes that get killed never oversell, and lose no acknowledged one",
  async () => {
    const database = await newDatabase("postgres");
    const nodes = await Promise.all([1, 2].map(() => startNode(database, OPTIONS)));
    await restaurantOn(nodes[0]);
    const acknowledged = new Map();
    const restarts = [];
    let cutOff = 0;
    // Each node is killed as it acknowledges a request, while seats are left and others are under way.
    const killsAt = [5, 15];
    const kill = async (index) => {
      await nodes[index].kill();
      nodes[index] = await startNode(database, OPTIONS);
    };
    const guest = async (n) => {
      const input = table(1, { name: `Guest ${n}`, time: n % 3 ? "19:00" : "19:00:00" });
      for (let attempt = n; ; attempt++) {
        const index = attempt % 2;
        const answer = await postJson(`${nodes[index].url}/public/default/book_table`, input, {
          "idempotency-key": `key-${n}`,
        }).catch((error) => {
          if (error.cause?.code !== "ECONNREFUSED") cutOff++;
        });
        if (answer?.status === 409) return;
        if (answer?.status === 200) {
          acknowledged.set(input.name, answer.body.reference);
          if (killsAt.includes(acknowledged.size)) restarts.push(kill(index));
          return;
        }
        expect([undefined, 503]).toContain(answer?.status);
        await sleep(200);
      }
    };
    await Promise.all(Array.from({ length: 200 }, (_, n) => guest(n)));
    await Promise.all(restarts);
    await expect.poll(() => inDatabase(database, "select id from jobs where finished_at is null")).toEqual([]);

    const stored = await inDatabase(database, "select input, reference from inbox_requests");
    expect(stored).toHaveLength(40);
    expect(new Map(stored.map(({ input, reference }) => [JSON.parse(input).name, reference]))).toEqual(acknowledged);
    // Otherwise no kill met a request, and the test showed nothing.
    expect(cutOff).toBeGreaterThan(0);
  },
  180_000,
);

// One slot has only one moment at which two nodes could both take its last seat, so this test has many.
test.runIf(inject("postgresUrl"))("two nodes never both give away a slot's last seat", async () => {
  const database = await newDatabase("postgres");
  const nodes = await Promise.all([1, 2].map(() => startNode(database, { flags: ["--rate-limit", "0"] })));
  await restaurantOn(nodes[0], { input_fields: { date: "date" }, capacity: { per: ["date"], max: 1 } });
  for (let days = 0; days < 20; days++) {
    const input = { date: daysAfter(FRIDAY, days) };
    const answers = await Promise.all([...nodes, ...nodes, ...nodes].map((node) => node.invoke("book_table", input)));
    expect(answers.map(({ body }) => body.outcome).sort()).toEqual([...Array(5).fill("not_sent"), "sent"]);
  }
});
