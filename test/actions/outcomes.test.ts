import { openSite } from "foyerkit";
import { expect, test } from "vitest";
import { connect, YES } from "../support/clients.ts";
import { folder } from "../support/command.ts";
import { longTest } from "../support/quick-run.ts";
import { serve } from "../support/servers.ts";
import { BOOKING, siteWithAction } from "../support/sites.ts";

async function bookingAt(respond) {
  const endpoint = await serve(respond);
  const { call } = await connect(["--root", folder(siteWithAction(endpoint.url))], { answer: () => YES });
  return { endpoint, book: (extra = {}) => call("book_table", { ...BOOKING, ...extra }) };
}

async function expectOnePost(respond, isError, wording) {
  const { book, endpoint } = await bookingAt((_request, response) => respond(response));
  expect(await book()).toEqual({ isError, text: expect.stringMatching(wording) });
  expect(endpoint.requests).toHaveLength(1);
}

test.each([
  ["201", (response) => response.writeHead(201).end("Table 4"), false, /^Sent\..*HTTP 201.*Table 4$/s],
  [
    "a web page",
    (response) => response.writeHead(200, { "content-type": "text/html" }).end("<p>Hi"),
    false,
    /^Sent\..*web page.*CAPTCHA/s,
  ],
  [
    "a 200 that breaks off",
    (response) => response.write("Tab", () => response.destroy()),
    false,
    /^Sent\..*broke off/s,
  ],
  [
    "500",
    (response) => response.writeHead(500).end("Full"),
    true,
    /^Unconfirmed:.*HTTP 500.*may not have happened.*Full$/s,
  ],
  [
    "a redirect",
    (response) => response.writeHead(302, { location: "/next" }).end(),
    true,
    /^Unconfirmed:.*HTTP 302.*not followed/s,
  ],
  ["a dropped socket", (response) => response.destroy(), true, /^Unknown:.*Do not repeat it/],
])("%s ends one POST with its own wording", (_, respond, isError, wording) => expectOnePost(respond, isError, wording));

longTest("silence ends one POST after 20 seconds", () => expectOnePost(() => {}, true, /^Unknown:.*within 20 seconds/));

test("an endpoint that cannot be reached is not sent", async () => {
  const { book, endpoint } = await bookingAt();
  endpoint.close();
  expect(await book()).toEqual({ isError: true, text: expect.stringMatching(/^Not sent:.*Nothing left this machine/) });
});

test("the first 4 KB of the reply come back, with no split character", async () => {
  const { book } = await bookingAt((_request, response) => response.end(`x${"🍜".repeat(50_000)}`));
  expect((await book()).text.split("\n").at(-1)).toBe(`x${"🍜".repeat(1023)}`);
});

test.each([
  ["text/plain; charset=ISO-8859-1", Buffer.from("Caf\xe9 \x93No 4\x94 \x8012", "latin1"), "Café “No 4” €12"],
  ['application/json;Charset="shift_jis"', Buffer.from([0x97, 0x5c, 0x96, 0xf1]), "予約"],
  ["text/plain; charset=utf-16le", Buffer.from("Café", "utf16le"), "Café"],
  ["text/plain; charset=nonsense", Buffer.from("Café"), "Café"],
  ["nonsense", Buffer.from("Café"), "Café"],
  ["application/json", Buffer.from('{"id":9007199254740993,"due":1.10}'), '{"id":9007199254740993,"due":1.10}'],
])("a reply of type %s reads as it was written", async (type, bytes, text) => {
  const { book } = await bookingAt((_request, response) =>
    response.writeHead(200, { "content-type": type }).end(bytes),
  );
  expect((await book()).text.split("\n").at(-1)).toBe(text);
});

test.each([
  ["an unknown outcome", (response) => response.destroy()],
  ["a 504", (response) => response.writeHead(504).end()],
])("the Idempotency-Key is fresh, except for the same input after %s", async (_name, fail) => {
  const { book, endpoint } = await bookingAt((_request, response) =>
    endpoint.requests.length === 1 ? fail(response) : response.end(),
  );
  for (const extra of [{}, { party_size: 3 }, {}, {}]) await book(extra);
  const keys = endpoint.requests.map(({ headers }) => headers["idempotency-key"]);
  expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 1, 0, 3]);
});

test("a result that the client stopped waiting for counts as unknown", async () => {
  const giveUp = new AbortController();
  const held = [];
  const endpoint = await serve((_request, response) => {
    if (held.push(response) === 1) giveUp.abort();
    else response.end();
  });
  const questions = [];
  const answer = ({ message }) => questions.push(message) && YES;
  const { call, json } = await connect(["--root", folder(siteWithAction(endpoint.url))], { answer });
  await expect(call("book_table", BOOKING, { signal: giveUp.signal })).rejects.toThrow();
  await json("site_info");
  held[0].end();
  await json("site_info");
  await call("book_table", BOOKING);
  expect(questions[1]).toContain("may already have happened");
  expect(new Set(endpoint.requests.map(({ headers }) => headers["idempotency-key"])).size).toBe(1);
});

test("a library call that is cancelled while the person is asked sends nothing", async () => {
  const endpoint = await serve();
  const site = openSite({ root: folder(siteWithAction(endpoint.url)) });
  const cancel = new AbortController();
  const ask = async () => cancel.abort() ?? "yes";
  expect(await site.callTool("book_table", BOOKING, { ask, signal: cancel.signal })).toMatchObject({
    outcome: "not_sent",
  });
  expect(endpoint.requests).toEqual([]);
  await site.close();
});
