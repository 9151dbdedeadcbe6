import { expect } from "vitest";
import { browserTest, openPage } from "../support/browser.ts";
import { connectTo, onCloudflare } from "../support/hosts.ts";
import { serve } from "../support/servers.ts";
import { bookingAction, builtFor, linkIn } from "./sites.ts";

const CORS = { "access-control-allow-origin": "*", "access-control-allow-headers": "*" };

/** Deploys a site whose action goes to a loopback endpoint, and opens the link that its tool gives. */
async function openLink(respond, declared = {}, input = { name: "<b>Ana</b>", guests: 2 }) {
  const endpoint = await serve((request, response) =>
    request.method === "OPTIONS" ? response.writeHead(204, CORS).end() : respond(response, request),
  );
  const config = {
    site: { url: "https://kettle.example.test/docs/" },
    actions: { book: bookingAction(`${endpoint.url}/book`, declared) },
  };
  const site = `${await onCloudflare((await builtFor("cloudflare", config)).root)}/docs`;
  const link = linkIn(await (await connectTo(`${site}/mcp`)).call("book", input));
  const { page, errors } = await openPage({ viewport: { width: 360, height: 700 } });
  await page.goto(link);
  const shows = (title, tab = page) => tab.getByRole("heading", { name: title, level: 1 }).waitFor();
  const posts = () => endpoint.requests.filter(({ method }) => method === "POST");
  return { page, errors, link, shows, posts, endpoint, send: page.getByRole("button", { name: "Send" }) };
}

browserTest("a link shows what goes where, and sends once however it is pressed, reloaded or opened", async () => {
  const { page, errors, link, shows, posts, endpoint, send } = await openLink((response) =>
    response.writeHead(200, CORS).end('{"reference":"R-7"}'),
  );
  await send.waitFor();
  expect(await page.innerText("main")).toMatch(new RegExp(`${endpoint.url}/book.*<b>Ana</b>.*guests\\s+2`, "s"));
  const [second] = await Promise.all([
    page.context().waitForEvent("page"),
    page.evaluate((url) => void window.open(url), link),
  ]);
  await second.getByRole("button", { name: "Send" }).waitFor();
  expect(endpoint.requests).toEqual([]);

  await send.dblclick();
  await shows("Sent");
  expect(await page.innerText("main")).toContain("R-7");
  await second.getByRole("button", { name: "Send" }).click();
  await shows(/Sent|Unknown/, second);
  await page.reload();
  await shows("Sent");
  expect(posts()).toMatchObject([
    { body: '{"guests":2,"name":"<b>Ana</b>"}', headers: { "idempotency-key": link.slice(-36) } },
  ]);
  expect(errors).toEqual([]);
});

browserTest.each([
  ["Unknown", (response) => response.end("{}")],
  [
    "Refused",
    (response) =>
      response.writeHead(409, { ...CORS, "access-control-expose-headers": "*", "foyer-outcome": "refused" }).end(),
  ],
  ["Unconfirmed", (response) => response.writeHead(500, CORS).end()],
])("a reply that is %s is never sent again", async (title, respond) => {
  const { page, shows, posts, send } = await openLink(respond);
  await send.click();
  await shows(title);
  await page.reload();
  await shows(title);
  expect(posts()).toHaveLength(1);
});

browserTest("a form is sent by navigation, and Back does not offer it again", async () => {
  const thanks = (response, { method }) =>
    method === "POST"
      ? response.writeHead(303, { location: "/thanks" }).end()
      : response.writeHead(200, { "content-type": "text/html" }).end("<h1>Thanks</h1>");
  const declared = { encoding: "form", constants: { "form-name": "booking", submit: "Go" }, success: [303] };
  const { page, shows, posts, send } = await openLink(thanks, declared, { name: "René", guests: 2 });
  await send.waitFor();
  expect(await page.innerText("main")).toMatch(/form-name\s+booking/);
  await send.click();
  await shows("Thanks");
  await page.goBack();
  await shows("Already sent");
  expect(posts()).toMatchObject([{ body: "name=Ren%C3%A9&guests=2&form-name=booking&submit=Go" }]);
});

browserTest("a link that was changed or cut is refused, and the page cannot be framed", async () => {
  const { page, link, shows, endpoint } = await openLink((response) => response.end());
  const changes = [
    [link.replace("guests%22%3A2", "guests%22%3A9"), "at most 8"],
    [link.replace("%7B", "%7B%22endpoint%22%3A1%2C"), "not a known field"],
    [link.replace("action=book", "action=other"), "does not offer"],
    [link.slice(0, -5), "incomplete"],
  ];
  for (const [changed, words] of changes) {
    await page.goto("about:blank");
    await page.goto(changed);
    await shows("Not sent");
    expect(await page.innerText("main")).toContain(words);
  }
  const framing = await serve((_request, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end(`<iframe src="${link}"></iframe>`),
  );
  await page.goto(framing.url);
  expect(page.frames()[1].url()).not.toContain("/mcp/confirm");
  expect(endpoint.requests).toEqual([]);
});
