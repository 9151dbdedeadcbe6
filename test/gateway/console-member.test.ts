import { expect, test } from "vitest";
import { browserTest, openPage } from "../support/browser.ts";
import { signedIn } from "../support/console.ts";
import { agentOn, gatewayOn, onEachStore, turnOf } from "../support/gateway.ts";

async function signIn(url, key) {
  const { page, errors } = await openPage();
  await page.goto(`${url}/console`);
  await page.getByLabel("API key").fill(key);
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  return { page, errors, title: () => page.locator("h1").innerText() };
}

browserTest("a member who may only run actions lands on a page of theirs, and follows their calls", async () => {
  const gateway = await gatewayOn("sqlite");
  const approval = { approver_ids: [(await gateway.get("/v1/me")).principal.id] };
  await gateway.httpAction("refund", undefined, { approval });
  const member = await gateway.member(["actions.execute.*"], { kind: "human" });
  await member.invoke("time.now");
  await member.invoke("refund", { order: "A-1" });
  await gateway.invoke("refund", { order: "B-2" });
  const { page, title } = await signIn(gateway.url, member.key);
  for (const path of ["console", "console/", "console/enter?token=used"]) {
    await page.goto(`${gateway.url}/${path}`);
    expect(await title(), path).toBe("Approvals");
  }
  for (const path of ["inbox", "catalog", "invocations", "call?id=job_none"]) {
    await page.goto(`${gateway.url}/console/${path}`);
    await page.getByRole("link", { name: "Back to Approvals" }).click();
    await page.waitForURL("**/approvals");
  }
  await page.getByRole("link", { name: "My calls" }).click();
  await page.waitForURL("**/my-calls");
  expect(await page.locator("tbody tr").allInnerTexts()).toEqual([
    expect.stringMatching(/refund\s+Waiting for approval/),
    expect.stringMatching(/time\.now\s+Sent/),
  ]);
  await page.getByRole("link", { name: "refund" }).click();
  expect(await page.locator("pre").innerText()).toContain("A-1");
});

onEachStore((store) => {
  test("My calls has a person's own calls and their agent's, a page at a time, and nobody else's", async () => {
    const gateway = await gatewayOn(store);
    const person = await gateway.member("User", { kind: "human" });
    const driven = (await (await turnOf(person, (await agentOn(gateway)).id)).call("time.now")).body.job_id;
    for (let count = 0; count < 25; count++) await person.invoke("time.now");
    const callsIn = ({ text }) => [...text.matchAll(/call\?id=(\w+)/g)].map(([, id]) => id);
    const { get } = await signedIn(gateway.url, person.key);
    const first = await get("my-calls");
    expect(callsIn(first)).toHaveLength(25);
    expect(callsIn(await get(/rel="next" href="(.+?)"/.exec(first.text)[1]))).toEqual([driven]);
    for (const { key } of [gateway, await gateway.otherOrganization()])
      expect((await (await signedIn(gateway.url, key)).get("my-calls")).text).toContain("No calls yet");
  });
});

browserTest("the catalog's form sends each value as its type, however the schema spells that", async () => {
  const gateway = await gatewayOn("sqlite");
  const orNull = (schema) => ({ anyOf: [schema, { type: "null" }] });
  const fields = {
    amount: [orNull({ type: "number" }), "4.5", 4.5],
    seats: [{ type: ["null", "integer"] }, "3", 3],
    floor: [{ $ref: "#/$defs/whole" }, "2", 2],
    address: [{ $ref: "#/$defs/address" }, '{"city":"Porto"}', { city: "Porto" }],
    billing: [orNull({ allOf: [{ $ref: "#/$defs/address" }] }), '{"city":"Faro"}', { city: "Faro" }],
    sizes: [orNull({ type: "array", items: { $ref: "#/$defs/whole" } }), "1\n2", [1, 2]],
    code: [{ type: ["integer", "string"] }, "007", "007"],
    limit: [{ oneOf: [{ type: "boolean" }, { type: "integer" }] }, "7", 7],
    tip: [orNull({ type: "number" }), "", null],
  };
  const order = {
    properties: {
      ...Object.fromEntries(Object.entries(fields).map(([name, [schema]]) => [name, schema])),
      level: orNull({ enum: [1, 2] }),
      spare: orNull({ type: "number" }),
    },
    required: Object.keys(fields),
  };
  const $defs = { order, whole: { type: "integer" }, address: { properties: { city: { type: "string" } } } };
  const input_schema = { type: "object", $ref: "#/$defs/order", $defs };
  const { requests } = await gateway.httpAction("order", undefined, { input_schema });
  const { page } = await signIn(gateway.url, gateway.key);
  await page.goto(`${gateway.url}/console/action?name=order`);
  for (const [name, [, typed]] of Object.entries(fields)) await page.locator(`[name="input.${name}"]`).fill(typed);
  await page.getByLabel("Level").selectOption("2");
  await page.getByRole("button", { name: "Run action" }).click();
  await page.waitForURL("**/call?*");
  const sent = Object.fromEntries(Object.entries(fields).map(([name, [, , value]]) => [name, value]));
  expect(JSON.parse(requests[0].body).parameters).toEqual({ ...sent, level: 2 });
});

browserTest("at /docs, an action is made and run with nothing typed but the key", async () => {
  const gateway = await gatewayOn("sqlite");
  const { page } = await openPage();
  await page.goto(`${gateway.url}/docs`);
  await page.getByRole("button", { name: "Authorize", exact: true }).click();
  await page.locator(".modal-ux input").fill(gateway.key);
  await page.locator(".modal-ux .authorize").click();
  await page.locator(".modal-ux .btn-done").click();
  for (const id of ["post_actions", "post_actions_action_name_invoke"]) {
    const operation = page.locator(`#operations-Actions-${id}`);
    await operation.locator(".opblock-summary-control").click();
    await operation.getByRole("button", { name: "Try it out" }).click();
    const answered = page.waitForResponse("**/v1/**");
    await operation.getByRole("button", { name: "Execute", exact: true }).click();
    expect((await answered).ok(), id).toBe(true);
  }
  expect((await gateway.get("/v1/inbox")).items).toMatchObject([{ input: { party_size: 2 } }]);
  await page.getByRole("link", { name: "Open the console" }).click();
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
});
