import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLIENT_KINDS, connect, YES } from "../support/clients.ts";
import { built, errorsOf, folder, foyer, save } from "../support/command.ts";
import { contactAction, formBackend } from "../support/forms.ts";
import { gatewayOn, OWNER_KEY } from "../support/gateway.ts";
import { host, serve } from "../support/servers.ts";
import { bookTable } from "../support/sites.ts";

const INPUT = { email: "guest@example.test" };
const ENDPOINT = "https://forms.example.test/contact";
const siteWith = (actions) => ({ "routes/index.md": "# Home", "mira.config.json": { actions } });

test.each(CLIENT_KINDS)(
  "a %s client is shown the constants, and a Netlify-style backend takes the form",
  async (kind) => {
    const backend = await formBackend("form-name", "contact");
    const constants = { "form-name": "contact", "Send to": "us" };
    const questions = [];
    const answer = ({ message }) => questions.push(message) && YES;
    const root = folder(siteWith({ contact: contactAction(backend.url, { constants }) }));
    const { call, tools } = await connect(["--root", root], { kind, answer });
    expect(Object.keys((await tools()).at(-1).inputSchema.properties)).toEqual(["email", "message", "confirm"]);
    expect(await call("contact", { ...INPUT, message: "a&b=ü\nc" })).toEqual({
      isError: false,
      text: `Sent. ${backend.url}/ answered HTTP 303.\nThe redirect to "/thanks.html" was not followed.`,
    });
    expect(questions).toEqual([expect.stringContaining('\nform-name: "contact"\n"Send to": "us"')]);
    expect(backend.taken).toEqual([
      [["fields[email]", INPUT.email], ["message", "a&b=ü\r\nc"], ...Object.entries(constants)],
    ]);
    expect(backend.requests).toHaveLength(1);
  },
);

test("only a listed status counts, constants join a JSON body, and an agent cannot set them", async () => {
  const [php, api] = await Promise.all([formBackend("form-name", "contact", 302), serve()]);
  const json = { description: "Join.", endpoint: api.url, input: { email: "email" }, constants: { list: "a" } };
  const root = folder(siteWith({ contact: contactAction(php.url), join: json }));
  const { call, error } = await connect(["--root", root], { answer: () => YES });
  expect(await error("contact", INPUT)).toMatch(/^Unconfirmed:.*HTTP 302/);
  expect(await error("join", { ...INPUT, list: "b" })).toContain('"list" is not a known field');
  await call("join", INPUT);
  expect(api.requests).toMatchObject([
    { headers: { "content-type": "application/json" }, body: '{"email":"guest@example.test","list":"a"}' },
  ]);
});

test.each([
  ["a constant", { constants: { "form-name": "other" } }],
  ["the encoding", { encoding: undefined }],
  ["a posted name", { input: { email: { type: "email", posted_as: "to" } } }],
])("a confirmation is void once the site changes %s", async (_, change) => {
  const backend = await serve();
  const action = contactAction(backend.url, { input: { email: "email" } });
  const root = folder(siteWith({ contact: action }));
  const { call, error } = await connect(["--root", root]);
  const [, confirm] = /confirm: "([^"]+)"/.exec((await call("contact", INPUT)).text);
  save(root, siteWith({ contact: { ...action, ...change } }));
  expect(await error("contact", { ...INPUT, confirm })).toContain("is now void");
  expect(backend.requests).toEqual([]);
});

test("an action with any of the keys is kept from readers that know only the JSON POST", async () => {
  const { dist, json, files } = await built(
    siteWith({
      plain: bookTable("https://api.example.test/b", { constants: {}, success: [] }),
      encoded: bookTable(ENDPOINT, { encoding: "form" }),
      fixed: bookTable(ENDPOINT, { constants: { a: "b" } }),
      redirected: bookTable(ENDPOINT, { success: [303] }),
    }),
  );
  const names = (items) => items.map(({ name }) => name);
  expect(names(json("_mira/actions.json").actions)).toEqual(["plain"]);
  expect(names(json("_mira/actions.json").extended_actions)).toEqual(["encoded", "fixed", "redirected"]);
  expect(files["llms.txt"]).toContain("- encoded: Book a table for dinner.");
  expect(files["llms.txt"]).not.toContain(ENDPOINT);
  const { tools } = await connect(["--url", (await host(dist)).url]);
  expect(names(await tools()).slice(-4)).toEqual(["plain", "encoded", "fixed", "redirected"]);
});

const FAULTS = {
  encoding: { encoding: "multipart" },
  "constants.id": { constants: { id: 7 } },
  "constants.fields[email]": { constants: { "fields[email]": "x" } },
  constants: { constants: { long: "x".repeat(8000) } },
  success: { success: [303, 502] },
  "input.email.posted_as": { encoding: undefined },
  "input.a": { input: { a: "object" } },
  "input.a.posted_values": { input: { a: { type: "string", enum: ["x"], posted_values: { y: "1" } } } },
};

test("the build and a reader refuse the same mistakes", async () => {
  const actions = Object.values(FAULTS).map((fault, index) => [`a${index}`, contactAction(ENDPOINT, fault)]);
  const errors = await errorsOf(siteWith(Object.fromEntries(actions)));
  expect(errors.map(({ key }) => key)).toEqual(
    expect.arrayContaining(Object.keys(FAULTS).map((key, index) => `actions.a${index}.${key}`)),
  );
  const items = [...actions, ["sound", contactAction(ENDPOINT)]].map(([name, action]) => ({ name, ...action }));
  const site = folder({ "_mira/search.json": [], "_mira/actions.json": { actions: [], extended_actions: items } });
  const names = (await (await connect(["--dir", site])).tools()).map(({ name }) => name);
  expect(names.filter((name) => /^(?:a\d|sound)$/.test(name))).toEqual(["sound"]);
});

test("push leaves an action with its own backend, and refuses to be given its name", async () => {
  const gateway = await gatewayOn("sqlite");
  const root = folder(siteWith({ contact: contactAction(ENDPOINT), book: bookTable(ENDPOINT) }));
  const env = { FOYER_URL: gateway.url, FOYER_API_KEY: OWNER_KEY };
  const push = (...args) => foyer(["gateway", "actions", "push", "--write", ...args], { cwd: root, env });
  const stderr = expect.stringContaining("contact is made for its own backend");
  expect(await push("contact")).toMatchObject({ code: 1, stderr });
  expect(await push()).toMatchObject({ code: 0, stderr });
  expect(JSON.parse(readFileSync(join(root, "mira.config.json"), "utf8")).actions).toEqual({
    contact: contactAction(ENDPOINT),
    book: bookTable(`${gateway.url}/public/default/book`),
  });
});
