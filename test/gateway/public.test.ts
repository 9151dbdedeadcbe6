import { expect, test } from "vitest";
import { prepareRequest } from "../../src/actions/request.ts";
import { readFields } from "../../src/core/fields/declare.ts";
import { browserTest, openPage } from "../support/browser.ts";
import { BOOKING, inboxOn, postForm, postJson } from "../support/inbox.ts";
import { serve } from "../support/servers.ts";

test("the gateway accepts and refuses the same input as a site", async () => {
  const fields = {
    when: "datetime?",
    link: "url?",
    email: "email?",
    day: { type: "date?", min: "2027-01-01" },
    hour: { type: "time?", max: "21:30" },
    amount: "number?",
    word: { type: "string?", max_length: 1 },
    text: "string?",
    extra: "object?",
  };
  const gateway = await inboxOn("sqlite", { fields });
  const action = { name: "book_table", endpoint: gateway.publicUrl, fields: readFields(fields).fields };
  const filler = 16 * 1024 - '{"text":""}'.length;
  const accepted = [
    ...[{ when: "2027-03-05T19:30" }, { link: "/path" }, { email: "é@exämple.test" }, { day: "2027-01-01" }],
    ...[
      { hour: "21:30" },
      { amount: 1e30 },
      { word: "🙂" },
      { text: null },
      { text: "\0\ud800" },
      { text: "x".repeat(filler) },
    ],
  ];
  const refused = [
    ...[{ when: "2027-02-30T19:30" }, { link: "mailto:a@example.test" }, { day: "2026-12-31" }, { hour: "21:31" }],
    ...[
      { hour: "29:00" },
      { amount: "2" },
      { word: "ab" },
      { other: null },
      { extra: [] },
      { text: "x".repeat(filler + 1) },
    ],
  ];
  for (const input of [...accepted, ...refused]) {
    const verdicts = [!Array.isArray(prepareRequest(action, input)), (await gateway.book(input)).status === 200];
    expect(verdicts, JSON.stringify(input).slice(0, 60)).toEqual(Array(2).fill(accepted.includes(input)));
  }
  expect(await gateway.requests()).toHaveLength(accepted.length);
});

test("a body that is not an action's input is refused, with the reason", async () => {
  const gateway = await inboxOn("sqlite");
  for (const [body, type, status, words] of [
    ["{", "application/json", 400, "not valid JSON"],
    ["[]", "application/json", 400, "must be a JSON object"],
    ['{"party_size":12345678901234567891}', "application/json", 400, "too large to keep exactly"],
    [`{"name":${"[".repeat(50_000)}${"]".repeat(50_000)}}`, "application/json", 400, "nests over 100"],
    [" ".repeat(300_000), "application/json", 413, "larger than 256 KB"],
    [JSON.stringify(BOOKING), "text/plain", 415, "application/json"],
  ]) {
    expect(await gateway.book(body, { "content-type": type })).toMatchObject({
      status,
      body: { error: { message: expect.stringContaining(words) } },
    });
  }
  expect(await gateway.requests()).toEqual([]);
});

test("a form's text is converted by the declared types", async () => {
  const gateway = await inboxOn("sqlite", {
    fields: {
      ...{ code: "string", size: "integer", agreed: "boolean", news: "boolean?", dog: "boolean?", day: "date?" },
      ...{ sides: { type: "string[]", enum: ["a, b", "c"] }, ages: "number[]", notes: "string", people: "object[]" },
    },
  });
  const form =
    "code=007&size=04&dog=true&day=&sides=a,+b&sides=c&ages=1%0D%0A%0D%0A.5%0D%0A&notes=x%0D%0Ay&people=[{}]";
  const { status, page } = await postForm(gateway.publicUrl, form);
  const [request] = await gateway.requests();
  expect([status, page]).toEqual([200, expect.stringContaining(request.reference)]);
  expect(request.input).toEqual({
    code: "007",
    size: 4,
    agreed: false,
    dog: true,
    sides: ["a, b", "c"],
    ages: [1, 0.5],
    notes: "x\ny",
    people: [{}],
  });
  for (const wrong of ["&size=5", "&other=1"])
    expect((await postForm(gateway.publicUrl, form + wrong)).status).toBe(400);
});

test("an action with only a JSON Schema takes a form too", async () => {
  const gateway = await inboxOn("sqlite");
  const input_schema = { properties: { seats: { type: "integer", maximum: 4 } }, required: ["seats"] };
  await gateway.ok("PATCH", "/v1/actions/book_table", { input_fields: null, input_schema });
  expect(await postForm(gateway.publicUrl, "seats=5")).toMatchObject({
    status: 400,
    page: expect.stringContaining("Seats: The maximum is 4."),
  });
  await postForm(gateway.publicUrl, "seats=4");
  expect(await gateway.requests()).toMatchObject([{ input: { seats: 4 } }]);
});

test("a form that is too long, too soon or has no action comes back with what was typed", async () => {
  const gateway = await inboxOn("sqlite", { flags: ["--public-rate-limit", "2"] });
  const notes = "é".repeat(9000);
  for (const [url, status] of [
    [gateway.publicUrl, 413],
    [`${gateway.publicUrl}s`, 404],
    [gateway.publicUrl, 429],
  ])
    expect(await postForm(url, { ...BOOKING, notes })).toMatchObject({ status, page: expect.stringContaining(notes) });
});

test("each client has its own rate, and only a trusted proxy can say who the client is", async () => {
  const statusesOn = async (flags, clients) => {
    const { publicUrl } = await inboxOn("sqlite", { flags: ["--public-rate-limit", "1", ...flags] });
    const statuses = [];
    for (const client of clients)
      statuses.push((await postJson(publicUrl, BOOKING, { "x-forwarded-for": client })).status);
    return statuses;
  };
  expect(await statusesOn([], ["192.0.2.1", "192.0.2.2"])).toEqual([200, 429]);
  const clients = ["192.0.2.1", "192.0.2.2", "192.0.2.3, 192.0.2.1:80", "2001:db8::1", "2001:db8::2"];
  expect(await statusesOn(["--trust-proxy", "127.0.0.1"], clients)).toEqual([200, 200, 429, 200, 429]);
  await expect(inboxOn("sqlite", { flags: ["--trust-proxy", "nginx"] })).rejects.toThrow("--trust-proxy cannot take");
});

browserTest("a visitor corrects a refused form, gets a reference and goes back to the site", async () => {
  const gateway = await inboxOn("sqlite");
  const site = await serve((_request, response) =>
    response
      .writeHead(200, { "content-type": "text/html" })
      .end(
        `<form method="post" action="${gateway.publicUrl}"><input name="name"><input name="party_size" value="twelve"><textarea name="notes"></textarea><button>Send</button></form>`,
      ),
  );
  const { page } = await openPage({ javaScriptEnabled: false });
  const typed = { name: '"><b>Guest', notes: "\n</textarea>\nTwo" };
  await page.goto(site.url);
  for (const [name, text] of Object.entries(typed)) await page.fill(`[name=${name}]`, text);
  await page.getByRole("button").click();
  expect(await page.getByRole("alert").innerText()).toBe(
    "Party size: Please enter a whole number in digits, such as 2.",
  );
  expect(await page.getByLabel("Party size").inputValue()).toBe("twelve");
  await page.getByLabel("Party size").fill("8");
  await page.getByRole("button", { name: "Send again" }).click();
  const reference = await page.locator(".reference").innerText();
  expect(await gateway.requests()).toMatchObject([{ reference, input: { ...typed, party_size: 8 } }]);
  expect(await page.getByRole("link").getAttribute("href")).toBe(`${new URL(site.url).origin}/`);
});
