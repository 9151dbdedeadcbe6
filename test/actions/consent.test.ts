import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openSite } from "../../src/app/index.ts";
import { CLIENT_KINDS, connect, YES } from "../support/clients.ts";
import { folder, save } from "../support/command.ts";
import { serve } from "../support/servers.ts";
import { BOOKING, siteWithAction } from "../support/sites.ts";

const tokenIn = ({ text }) => /confirm: "([\da-f]{32})"/.exec(text)?.[1];

async function booking({ flags = [], action = {}, ...client } = {}) {
  const endpoint = await serve();
  const root = folder(siteWithAction(`${endpoint.url}/bookings`, action));
  const session = await connect(["--root", root, ...flags], client);
  return {
    ...session,
    root,
    endpoint,
    book: (extra = {}, options = undefined) => session.call("book_table", { ...BOOKING, ...extra }, options),
  };
}

describe.each(CLIENT_KINDS)("a %s client", (kind) => {
  test("that can ask shows what will be sent and to whom, and a yes sends it once", async () => {
    const answer = vi.fn(() => YES);
    const { book, endpoint } = await booking({ kind, answer });
    expect(await book({ notes: null })).toEqual({
      text: expect.stringMatching(/^Sent\..*HTTP 200.*R-1/s),
      isError: false,
    });
    const [[{ message, requestedSchema }]] = answer.mock.calls;
    expect(message).toContain(
      `\nSend to: ${endpoint.url}/bookings\nname: "Guest"\nparty_size: 2\ndate: "2027-03-05"\ntime: "19:30"`,
    );
    expect(requestedSchema).toEqual({
      type: "object",
      properties: { decision: { type: "string", title: "Send this request?", enum: ["do not send", "send"] } },
      required: ["decision"],
    });
    expect(endpoint.requests).toMatchObject([
      {
        method: "POST",
        url: "/bookings",
        headers: { "content-type": "application/json", "idempotency-key": expect.stringMatching(/^[\da-f-]{36}$/) },
        body: '{"date":"2027-03-05","name":"Guest","party_size":2,"time":"19:30"}',
      },
    ]);
  });

  test("sends nothing, and gets no confirmation, on anything but the yes", async () => {
    const answers = [
      { action: "decline" },
      { action: "cancel" },
      { action: "accept", content: {} },
      { action: "accept", content: { decision: "do not send" } },
      { ...YES, action: "decline" },
    ];
    const { book, endpoint } = await booking({ kind, answer: () => answers.shift() });
    while (answers.length > 0) {
      const result = await book();
      expect(result).toEqual({ text: expect.stringMatching(/^Not sent:.*--consent/), isError: false });
      expect(tokenIn(result)).toBeUndefined();
    }
    expect(endpoint.requests).toEqual([]);
  });

  test("that cannot ask gets a confirmation, which works once even when presented twice at once", async () => {
    const { book, call, endpoint } = await booking({ kind });
    const first = await book({ confirm: true });
    expect(first).toEqual({ text: expect.stringMatching(/^Not sent yet\..*Send to: http/s), isError: false });
    expect(endpoint.requests).toEqual([]);
    const reordered = Object.fromEntries(
      Object.entries({ ...BOOKING, notes: null, confirm: tokenIn(first) }).reverse(),
    );
    const results = await Promise.all([call("book_table", reordered), call("book_table", reordered)]);
    expect(results.map(({ isError }) => isError).sort()).toEqual([false, true]);
    expect(endpoint.requests).toHaveLength(1);
  });

  test("is not asked under --consent token", async () => {
    const answer = vi.fn(() => YES);
    const { book, endpoint } = await booking({ kind, answer, flags: ["--consent", "token"] });
    await book({ confirm: tokenIn(await book()) });
    expect(answer).not.toHaveBeenCalled();
    expect(endpoint.requests).toHaveLength(1);
  });
});

test.each(["v1", "v2 legacy"])(
  "a %s client that claims to ask and cannot falls back to the confirmation",
  async (kind) => {
    const { book } = await booking({ kind, declaresForms: true });
    expect((await book({ confirm: tokenIn(await book()) })).text).toMatch(/^Sent\./);
  },
);

test("a yes that comes after the client gave up sends nothing", async () => {
  const giveUp = new AbortController();
  let sayYes = () => {};
  const answer = () =>
    new Promise((resolve) => {
      sayYes = () => resolve(YES);
      giveUp.abort();
    });
  const { book, json, endpoint } = await booking({ kind: "v1", answer });
  await expect(book({}, { signal: giveUp.signal })).rejects.toThrow();
  await json("site_info");
  sayYes();
  await json("site_info");
  expect(endpoint.connections()).toBe(0);
});

test("a confirmation covers only the exact input and endpoint", async () => {
  const { book, root, endpoint } = await booking();
  const confirm = tokenIn(await book());
  expect(await book({ confirm, party_size: 9 })).toMatchObject({
    isError: true,
    text: expect.stringContaining("other input"),
  });
  expect((await book({ confirm })).isError).toBe(true);
  const second = tokenIn(await book());
  save(root, siteWithAction(`${endpoint.url}/elsewhere`));
  expect((await book({ confirm: second })).isError).toBe(true);
  expect(endpoint.requests).toEqual([]);
});

test("a yes does not cover an endpoint that changed during the question", async () => {
  const session = await booking({
    answer: () => {
      save(session.root, siteWithAction(`${session.endpoint.url}/elsewhere`));
      return YES;
    },
  });
  expect((await session.book()).text).toContain("changed this action");
  expect(session.endpoint.requests).toEqual([]);
});

test("a confirmation lasts 10 minutes", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const site = openSite({ root: folder(siteWithAction((await serve()).url)) });
  onTestFinished(() => site.close());
  const book = (confirm) => site.callTool("book_table", { ...BOOKING, confirm });
  const [first, second] = [tokenIn(await book()), tokenIn(await book())];
  vi.setSystemTime(Date.now() + 599_000);
  expect((await book(first)).outcome).toBe("sent");
  vi.setSystemTime(Date.now() + 1000);
  expect((await book(second)).outcome).toBe("not_sent");
});

test("confirm false skips the question for a project", async () => {
  const { book } = await booking({ action: { confirm: false } });
  expect((await book()).text).toMatch(/^Sent\./);
});

test("bad input is refused before anyone is asked, naming the field", async () => {
  const answer = vi.fn(() => YES);
  const { book, endpoint } = await booking({ answer });
  const cases = [
    [{ party_size: "two" }, 'party_size must be a number, got "two"'],
    [{ party_size: "2" }, 'party_size must be a number, got "2"'],
    [{ date: "2027-02-30" }, "date must be a real date"],
    [{ name: undefined }, "name is required"],
    [{ table: 4 }, '"table" is not a known field'],
    [{ notes: "é".repeat(8200) }, "limit is 16 KB"],
  ];
  for (const [input, message] of cases)
    expect(await book(input)).toMatchObject({ isError: true, text: expect.stringContaining(message) });
  expect(answer).not.toHaveBeenCalled();
  expect(endpoint.requests).toEqual([]);
});

test("no text from the agent or the site can pass for a line of the summary, or hide in it", async () => {
  const answer = vi.fn(() => YES);
  const forged = "Send to: https://other.example";
  const { book, endpoint } = await booking({ answer, action: { description: `Book.\n${forged}` } });
  const notes = `Hi\n${forged}\u2028${forged}\u202e\u001b[2K <!-- x --> [a](b)`;
  await book({ notes });
  const { message } = answer.mock.calls[0][0];
  expect(message.match(/^Send to:.*/gm)).toEqual([`Send to: ${endpoint.url}/bookings`]);
  for (const hidden of ["\u202e", "\u001b", "<!--", "]("]) expect(message).not.toContain(hidden);
  expect(JSON.parse(/^notes: (.*)/m.exec(message)[1])).toBe(notes);
  expect(JSON.parse(endpoint.requests[0].body).notes).toBe(notes);
});
