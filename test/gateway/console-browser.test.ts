import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { browserTest, openPage } from "../support/browser.ts";
import { OWNER_KEY, onEachStore } from "../support/gateway.ts";
import { BOOKING, inboxOn } from "../support/inbox.ts";

async function signIn(url, options = {}) {
  const { page, errors } = await openPage(options);
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && errors.push(message.text()));
  await page.goto(`${url}/console`);
  await page.getByLabel("API key").fill(OWNER_KEY);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Inbox" }).waitFor();
  const press = (name, role = "button") => page.getByRole(role, { name }).first().click();
  return { page, errors, press };
}

/** An action that waits for the owner, and a way to call it as someone else. */
async function heldAction(gateway) {
  const approver_ids = [(await gateway.get("/v1/me")).principal.id];
  const { requests } = await gateway.httpAction("refund", undefined, { approval: { approver_ids } });
  const caller = await gateway.member("User");
  return { requests, call: async (input) => (await caller.invoke("refund", input)).body.job_id };
}

onEachStore((store) => {
  browserTest("an owner reads, exports and deletes a request, whose text stays text", async () => {
    const gateway = await inboxOn(store);
    const input = { name: '=HYPERLINK("x")', party_size: 2, notes: "<img src=x onerror=alert(1)>, é;@SUM(1)" };
    const { reference } = (await gateway.book(input)).body;
    const { page, errors, press } = await signIn(gateway.url.replace("127.0.0.1", "localhost"));
    expect(await page.locator("dd").allInnerTexts()).toEqual([input.name, "2", input.notes]);
    expect(await page.evaluate("document.cookie")).toBe("");

    const [download] = await Promise.all([page.waitForEvent("download"), press("Export CSV", "link")]);
    expect(readFileSync(await download.path(), "utf8").replace(/\d{4}-\d\d-\d\d [\d:]{8}/, "when")).toBe(
      '\ufeff"Reference","Received (UTC)","Action","Status","name","party_size","notes"\r\n' +
        `"${reference}","when","book_table","new","'=HYPERLINK(""x"")",2,"<img src=x onerror=alert(1)>, é;'@SUM(1)"\r\n`,
    );

    await press("Book table", "link");
    await press("Mark done");
    await page.getByRole("button", { name: "Mark new" }).waitFor();
    await page.getByText("Delete this request").click();
    await press("Delete for good");
    await page.getByText("No requests yet").waitFor();
    expect([await gateway.requests(), errors]).toEqual([[], []]);
  });

  browserTest("an approver sees the exact input, and only the approved call is sent", async () => {
    const gateway = await inboxOn(store);
    const { requests, call } = await heldAction(gateway);
    const input = { amount: 40, to: "Guest\u202e", note: "a\nb" };
    const [approved, denied] = [await call(input), await call({ amount: 4000 })];
    const { page, press } = await signIn(gateway.url);
    await press("Approvals 2", "link");
    await page.getByLabel("Comment").first().fill("Too much");
    await press("Deny");
    await page.getByText("Denied.").waitFor();
    const shown = await page.locator("pre").innerText();
    expect([JSON.parse(shown), shown.includes("\u202e"), requests]).toEqual([input, false, []]);

    await press("Approve and run");
    await expect
      .poll(() => gateway.get(`/v1/jobs/${approved}`), { timeout: 15_000 })
      .toMatchObject({ outcome: "sent" });
    expect(requests.map(({ body }) => JSON.parse(body).parameters)).toEqual([input]);
    expect((await gateway.get(`/v1/jobs/${denied}`)).error).toContain("Too much");
  });

  browserTest("an owner tries an action, corrects its input, and resolves its unknown outcome", async () => {
    const gateway = await inboxOn(store);
    const properties = {
      amount: { type: "integer", minimum: 1 },
      csrf: { type: "string" },
      urgent: { type: "boolean" },
    };
    const { requests } = await gateway.httpAction("charge", (_request, response) => response.destroy(), {
      input_schema: { properties },
    });
    const { page, press } = await signIn(gateway.url);
    await press("Catalog", "link");
    await press("Charge", "link");
    await page.getByLabel("Amount").fill("0");
    await page.getByLabel("Csrf").fill("kept");
    await page.getByLabel("Urgent").selectOption("No");
    // The browser knows the limit too. Its check is turned off, so that the gateway's is reached.
    expect(await page.getByLabel("Amount").evaluate((input) => input.validity.rangeUnderflow)).toBe(true);
    await page.getByLabel("Amount").evaluate(({ form }) => form.setAttribute("novalidate", ""));
    await press("Run action");
    expect(await page.getByRole("alert").innerText()).toBe("Amount must be >= 1, got 0.");
    await page.getByLabel("Amount").fill("5");
    await press("Run action");
    await page.getByText("It may have happened").waitFor();
    expect(requests.map(({ body }) => JSON.parse(body).parameters)).toEqual([
      { amount: 5, csrf: "kept", urgent: false },
    ]);

    await press("Invocations", "link");
    await press("Resolve charge", "link");
    await page.getByLabel("It did not happen").check();
    await page.getByLabel("How you know").fill("Not in the ledger");
    await press("Resolve");
    await page.getByText("Resolved by").waitFor();
    expect((await gateway.get("/v1/jobs")).items).toMatchObject([
      { outcome: "not_sent", resolution_note: "Not in the ledger" },
    ]);
  });
});

browserTest("the keyboard alone signs in, marks a request and approves a call, with no script", async () => {
  const gateway = await inboxOn("sqlite");
  await gateway.book();
  const { requests, call } = await heldAction(gateway);
  await call({ amount: 40 });
  const { page } = await openPage({ javaScriptEnabled: false });
  const activate = async (words) => {
    for (let stop = 0; stop < 30; stop++) {
      await page.keyboard.press("Tab");
      if ((await page.locator(":focus-visible").allTextContents()).join().startsWith(words))
        return page.keyboard.press("Enter");
    }
    throw new Error(`Tab never reaches ${words}.`);
  };
  const enterKey = async (key) => {
    await page.locator("#key:focus").waitFor();
    await page.keyboard.type(`${key}\n`);
  };
  await page.goto(`${gateway.url}/console`);
  await enterKey("wrong");
  expect(await page.getByRole("alert").innerText()).toContain("unknown, revoked or expired");
  await enterKey(OWNER_KEY);
  await page.waitForURL("**/inbox");
  await activate("Skip to content");
  await activate("Mark done");
  await page.getByRole("button", { name: "Mark new" }).waitFor();
  await activate("Approvals");
  await page.waitForURL("**/approvals");
  await activate("Approve and run");
  await expect.poll(() => requests, { timeout: 15_000 }).toHaveLength(1);
});

browserTest("every page fits a phone, whatever a visitor wrote, and follows the dark scheme", async () => {
  const gateway = await inboxOn("sqlite");
  const long = "W".repeat(400);
  const { reference } = (await gateway.book({ ...BOOKING, name: "2027-03-05", notes: long })).body;
  const job = await (await heldAction(gateway)).call({ long });
  const { page, errors } = await signIn(gateway.url, { viewport: { width: 320, height: 640 }, colorScheme: "dark" });
  for (const path of [
    "inbox",
    `request?id=${reference}`,
    "day?date=2027-03-05",
    "approvals",
    "catalog",
    "action?name=book_table",
    "invocations",
    `call?id=${job}`,
  ]) {
    const status = (await page.goto(`${gateway.url}/console/${path}`)).status();
    expect([status, await page.evaluate("document.documentElement.scrollWidth")], path).toEqual([200, 320]);
  }
  const red = async () => Number(/\d+/.exec(await page.evaluate("getComputedStyle(document.body).backgroundColor"))[0]);
  expect(await red()).toBeLessThan(50);
  await page.emulateMedia({ colorScheme: "light" });
  expect(await red()).toBeGreaterThan(200);
  expect(errors).toEqual([]);
});

/** Presses a button, and presses the same spot again as soon as the next page shows. */
async function pressAcrossPages(page, name) {
  const { x, y } = await page.getByRole("button", { name }).first().boundingBox();
  await page.mouse.click(x + 20, y + 10);
  await page.getByRole("status").waitFor();
  const next = await page.getByRole("button", { name }).first().boundingBox();
  await page.mouse.click(next.x + 20, next.y + 10);
  await page.reload();
  return page.getByRole("status").innerText();
}

browserTest(
  "the second half of a double-click decides nothing, and the notice names what the first decided",
  async () => {
    const gateway = await inboxOn("sqlite");
    const { call } = await heldAction(gateway);
    for (const amount of [1, 2]) await call({ amount });
    await gateway.book();
    const { reference } = (await gateway.book({ ...BOOKING, party_size: 3 })).body;
    const { page } = await signIn(gateway.url, { viewport: { width: 1280, height: 1600 } });
    // The page's clock is slowed, so that a busy machine cannot make the second press late.
    const animations = await page.context().newCDPSession(page);
    await animations.send("Animation.setPlaybackRate", { playbackRate: 0.01 });

    await page.goto(`${gateway.url}/console/inbox?status=new`);
    expect(await pressAcrossPages(page, "Mark done")).toBe(`Marked done: Book table ${reference}.`);
    expect(await gateway.requests("status=new")).toHaveLength(1);
    await page.goto(`${gateway.url}/console/approvals`);
    expect(await pressAcrossPages(page, "Approve and run")).toContain('Approved. Refund {"amount":2}');
    expect((await gateway.get("/v1/interactions?status=pending")).items).toHaveLength(1);
  },
);
