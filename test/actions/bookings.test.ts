import { join } from "node:path";
import { expect, test } from "vitest";
import { CAPACITY, daysAfter, FRIDAY, pushedRestaurant, restaurant, TABLE_FIELDS, table } from "../support/bookings.ts";
import { connect, YES } from "../support/clients.ts";
import { built, errorsOf, folder, page, save } from "../support/command.ts";
import { gatewayOn, json } from "../support/gateway.ts";
import { serve } from "../support/servers.ts";
import { siteWithAction } from "../support/sites.ts";

const TOKEN = "a".repeat(32);

async function ownTools(session) {
  return (await session.tools()).filter(({ name }) => name.startsWith("foyer_"));
}

test("an agent asks what is free with no question, books, and is plainly refused when the slot is full", async () => {
  const { root } = await pushedRestaurant(await gatewayOn("sqlite"));
  let questions = 0;
  const site = await connect(["--root", root], { answer: () => ++questions && YES });
  const slot = { date: FRIDAY, time: "19:00" };
  expect((await site.json("foyer_availability", slot)).slots).toEqual([{ ...slot, free: 40 }]);
  expect(await site.error("book_table", table(2, { date: daysAfter(FRIDAY, 2) }))).toContain("one of Friday, Saturday");
  expect(await site.error("book_table", table(2, { time: "19:20" }))).toContain("such as 19:00 or 20:00");
  expect(await site.error("book_table", table(-2))).toContain("at least 1");
  expect(questions).toBe(0);
  expect((await site.call("book_table", table(39))).text).toMatch(/^Sent/);
  expect(await site.error("book_table", table(2))).toMatch(/^Refused: .*Nearest free/s);
  expect((await site.json("foyer_availability", slot)).slots).toEqual([{ ...slot, free: 1 }]);
});

test("a read sends only dates, times and listed choices, to fixed paths, and follows no redirect", async () => {
  const endpoint = await serve((_request, response) => response.writeHead(302, { location: "/elsewhere" }).end());
  const input = { ...TABLE_FIELDS, room: { type: "string", enum: ["Hall", "Terrace"] } };
  const capacity = { ...CAPACITY, per: ["date", "time", "room"] };
  const address = `${endpoint.url}/public/default/book_table`;
  const { root, dist } = await built(restaurant({ input, capacity }, address));
  const site = await connect(["--root", root]);
  for (const given of [{ choices: { name: "Ana" } }, { choices: { room: "Ana" } }, { date: "Ana" }, { time: "19:07" }])
    await site.error("foyer_availability", given);
  const others = [
    `${address}/requests/${TOKEN}?name=Ana`,
    `${address}/requests/../${TOKEN}`,
    `${endpoint.url}/${TOKEN}`,
  ];
  for (const status_url of others)
    expect(await site.error("foyer_request_status", { status_url })).toContain("not from");
  const untrusted = await connect(["--dir", dist]);
  expect(await ownTools(untrusted)).toEqual([]);
  await untrusted.error("foyer_availability");
  expect(endpoint.requests).toEqual([]);

  const asked = { date: FRIDAY, choices: { room: "Hall" } };
  expect(await site.error("foyer_availability", asked)).toContain("redirect was not followed");
  expect(endpoint.requests).toMatchObject([
    { url: `/public/default/book_table/availability?date=${FRIDAY}&room=Hall` },
  ]);
});

test("cancelling needs consent, even where booking does not", async () => {
  const endpoint = await serve((_request, response) => json(response, { status: "confirmed" }));
  const address = `${endpoint.url}/public/default/book_table`;
  const site = await connect(["--root", folder(siteWithAction(address, { confirm: false }))]);
  expect(await ownTools(site)).toMatchObject([{ name: "foyer_request_status" }]);
  const status_url = `${address}/requests/${TOKEN}`;
  expect(await site.json("foyer_request_status", { status_url })).toEqual({ status: "confirmed" });
  const ask = async () => {
    const { text } = await site.call("foyer_request_status", { status_url, cancel: true });
    expect(text).toMatch(/Cancel a request.*call foyer_request_status again/s);
    return /confirm: "(\w+)"/.exec(text)[1];
  };
  await site.error("foyer_request_status", { status_url: `${status_url}b`, cancel: true, confirm: await ask() });
  const confirm = await ask();
  expect(endpoint.requests).toMatchObject([{ method: "GET" }]);
  await site.call("foyer_request_status", { status_url, cancel: true, confirm });
  expect(endpoint.requests[1]).toMatchObject({ method: "POST", url: `${new URL(status_url).pathname}/cancel` });
});

test("with several sites, each tool is listed once, for the sites that it applies to", async () => {
  const endpoint = await serve((_request, response) => json(response, { slots: [] }));
  const root = folder();
  save(join(root, "full"), restaurant({}, endpoint.url));
  save(join(root, "plain"), siteWithAction(endpoint.url));
  const sites = await connect(["--root", join(root, "full"), "--root", join(root, "plain")]);
  expect(await ownTools(sites)).toMatchObject([
    { name: "foyer_availability", inputSchema: { properties: { site: { enum: ["full"] } } } },
  ]);
  expect(await sites.json("foyer_availability", { site: "full" })).toEqual({ slots: [] });
  await sites.error("foyer_availability", { site: "plain" });
  expect(endpoint.requests).toHaveLength(1);
});

test("the first release's reader gets only options that it knows, and a form gets no date that would go stale", async () => {
  const { json: read, files } = await built(restaurant());
  const [{ field_details: details }] = read("_mira/actions.json").actions;
  expect(details.date).toEqual({ type: "date", optional: false, description: expect.stringContaining("Days: Friday") });
  expect(Object.keys(details.time)).toEqual(["type", "optional", "min", "max", "description"]);
  expect(files["index.html"]).toContain('min="18:00" max="20:00" step="3600"');
  expect(files["index.html"]).not.toContain('="today');
});

test("choices come from a collection's public entries", async () => {
  const { json: read } = await built({
    ...restaurant({ input: { room: { type: "string", enum: { collection: "rooms" } } }, capacity: undefined }),
    "content/rooms/hall.md": page({ title: "Hall", order: 2 }),
    "content/rooms/terrace.md": page({ title: "Terrace", order: 1 }),
    "content/rooms/cellar.md": page({ title: "Cellar", draft: true }),
    "content/rooms/attic.md": page({ title: "Attic", robots: "noindex" }),
  });
  expect(read("_mira/actions.json").actions[0].field_details.room.enum).toEqual(["Terrace", "Hall"]);
});

test("a rule that cannot hold fails the build, at its key", async () => {
  const withField = (name, declared) => ({ input: { ...TABLE_FIELDS, [name]: declared } });
  const faulty = {
    time_zone: { time_zone: "Lisbon" },
    "capacity.per": withField("time", "time"),
    "capacity.sum": withField("party_size", "integer?"),
    "capacity.max": { capacity: { per: [], max: "40" } },
    "input.date.min": withField("date", { type: "date", min: "today+9", max: "today" }),
    "input.date.max": withField("date", { type: "date", max: "tomorrow" }),
    "input.date.weekdays": withField("date", { type: "date", weekdays: ["Fry"] }),
    "input.date.closed": withField("date", { type: "date", closed: ["2027-02-30"] }),
    "input.name.enum.collection": withField("name", { type: "string", enum: { collection: "guests" } }),
  };
  const actions = Object.values(faulty).map((extra, n) => [
    `a${n}`,
    restaurant(extra)["mira.config.json"].actions.book_table,
  ]);
  const errors = await errorsOf({
    "routes/index.md": "# Home",
    "mira.config.json": { actions: Object.fromEntries(actions) },
  });
  expect(errors.map(({ key }) => key)).toEqual(Object.keys(faulty).map((key, n) => `actions.a${n}.${key}`));
});
