import { join } from "node:path";
import { expect, test } from "vitest";
import { browserTest, openPage } from "../support/browser.ts";
import { connect, YES } from "../support/clients.ts";
import { cacheEnv, filesIn, folder, foyer, save } from "../support/command.ts";
import { startDev } from "../support/dev.ts";
import { BOOKING_FORM, contactAction, formBackend, NETLIFY_FORM } from "../support/forms.ts";
import { connectTo } from "../support/http.ts";
import { html, indexAt, indexed } from "../support/indexing.ts";
import { serve } from "../support/servers.ts";

const SITE = "https://bistro.example.test/";
const BOOKING = {
  your_name: "Zoë & Co",
  email: "guest@example.test",
  guests: 2,
  room: "Cellar",
  meal: "Dinner",
  extras: ["Cake", "Flowers"],
  guest: ["A", "B"],
  i_accept_the_terms: true,
  news: false,
  message: "One\nTwo",
};

async function suggestionFor(pages, url) {
  const root = folder(pages);
  const { stdout, stderr } = await foyer(["index", ".", "--url", url, "--suggest-actions"], { cwd: root });
  return { root, stdout, stderr, actions: JSON.parse(stdout).actions };
}

/** Pastes what was printed as a project's config, and calls one of its actions. */
async function send(config, name, input) {
  const root = folder({ "index.md": "# Home", "mira.config.json": config });
  return (await (await connect(["--root", root], { answer: () => YES })).call(name, input)).text;
}

function servePage(body) {
  const page = html(body, '<meta charset="utf-8"><title>Form</title>');
  return serve((_request, response) => response.writeHead(200, { "content-type": "text/html" }).end(page));
}

/** The order of different names means nothing to a backend. */
const sorted = (pairs) => pairs.toSorted(([a], [b]) => a.localeCompare(b));

test("a suggestion has each field's type, label and options, and nothing is published until it is pasted", async () => {
  const { root, actions, stdout } = await suggestionFor({ "visit/index.html": html(BOOKING_FORM) }, `${SITE}en/`);
  expect(actions).toEqual({
    book_a_table: {
      description: "Sends the site's form “Reserve”, as its “Book a table” button does.",
      endpoint: `${SITE}en/forms/book.php`,
      encoding: "form",
      success: [302, 303],
      constants: { "form id": "7", _charset_: "UTF-8", website: "", submit: "Book a table" },
      input: {
        your_name: { type: "string", description: "Who is coming?", max_length: 80, posted_as: "your name" },
        email: { type: "email", description: "E-mail", posted_as: "fields[email]" },
        guests: { type: "integer", min: 1, max: 8, posted_as: "entry.123" },
        day: "date?",
        room: { type: "string?", enum: ["Terrace", "Cellar"], posted_values: { Terrace: "1", Cellar: "2" } },
        meal: {
          type: "string",
          description: "Which meal?",
          enum: ["Lunch", "Dinner"],
          posted_values: { Lunch: "l", Dinner: "d" },
        },
        extras: {
          type: "string[]?",
          enum: ["Cake", "Flowers"],
          posted_values: { Flowers: "f" },
          posted_as: "extras[]",
        },
        guest: { type: "string[]?", max_length: 2, posted_as: "guest[]" },
        i_accept_the_terms: { type: "boolean", enum: [true], posted_values: { true: "on" }, posted_as: "confirm" },
        news: { type: "boolean?", posted_values: { true: "yes" } },
        phone: "string?",
        message: "string?",
      },
    },
  });
  expect(filesIn(root)["_mira/actions.json"]).toBeUndefined();
  save(root, { "mira.config.json": stdout });
  const { report } = await indexAt(root, "--url", `${SITE}en/`);
  expect(report.forms).toMatchObject([{ skipped: "It is the action book_a_table already." }]);
  expect(JSON.parse(filesIn(root)["_mira/actions.json"]).extended_actions).toMatchObject([{ name: "book_a_table" }]);
});

browserTest(
  "the site's form, the suggested action and the printed form all post the same to a PHP-style backend",
  async () => {
    const backend = await formBackend("submit", "Book a table", 302);
    const form = BOOKING_FORM.replace("..", backend.url);
    const { root, stdout } = await suggestionFor({ "index.html": html(form) }, SITE);
    const { page } = await openPage();
    const finish = async () => {
      await page.getByLabel(/^E-?mail/).fill(BOOKING.email);
      await page.getByLabel("Guests").fill("2");
      await page.getByLabel("Room").selectOption({ label: "Cellar" });
      for (const label of ["Cake", "Flowers"]) await page.getByLabel(label).check();
      await page.locator("textarea").fill(BOOKING.message);
      // The browser itself holds the form back until the terms are accepted.
      expect(await page.locator("form").evaluate((element) => element.checkValidity())).toBe(false);
      await page.getByLabel("I accept the terms").check();
      await page.getByRole("button", { name: "Book a table" }).click();
      await page.getByText("Thank you").waitFor();
    };

    await page.goto((await servePage(form)).url);
    await page.getByLabel("Who is coming?").fill(BOOKING.your_name);
    await page.locator("[value=d]").check();
    for (const [index, guest] of BOOKING.guest.entries()) await page.getByPlaceholder("Guest").nth(index).fill(guest);
    await finish();

    expect(await send(stdout, "book_a_table", BOOKING)).toMatch(/^Sent\./);

    save(root, { "mira.config.json": stdout });
    const printed = await foyer(["form", "book_a_table", "--root", root, "--submit", "Book a table"]);
    expect(printed.stderr).toBe("");
    await page.goto((await servePage(printed.stdout)).url);
    const labelCounts = await page
      .locator("input:not([type=hidden]), select, textarea")
      .evaluateAll((all) => all.map(({ labels }) => labels.length));
    expect(new Set(labelCounts)).toEqual(new Set([1]));
    await page.getByLabel("Your name").fill(BOOKING.your_name);
    await page.getByLabel("Meal").selectOption({ label: "Dinner" });
    for (const [index, guest] of BOOKING.guest.entries()) await page.getByLabel(`Guest ${index + 1}`).fill(guest);
    await finish();

    const [original, byAgent, byPrinted] = backend.taken.map(sorted);
    expect(original).toContainEqual(["your name", BOOKING.your_name]);
    expect(byAgent).toEqual(original);
    expect(byPrinted).toEqual(original);
  },
);

test("a Netlify form on several pages is one action, with its name and its trap as constants", async () => {
  const backend = await formBackend("form-name", "contact");
  const pages = { "index.html": html(NETLIFY_FORM), "about.html": html(NETLIFY_FORM) };
  const { actions, stdout, stderr } = await suggestionFor(pages, backend.url);
  expect(Object.keys(actions)).toEqual(["contact"]);
  expect(stderr).toContain(`index.html and 1 more: POST ${backend.url}/`);
  expect(await send(stdout, "contact", { email: BOOKING.email })).toMatch(/^Sent\..*303/);
  expect(backend.taken).toEqual([
    [
      ["email", BOOKING.email],
      ["form-name", "contact"],
      ["company", ""],
    ],
  ]);
});

test("a checkbox with a hidden twin posts one value either way, and a taken name is numbered", async () => {
  const backend = await formBackend("id", "1");
  const form = `<form name="search" method="post" action="${backend.url}"><input type="hidden" name="id" value="1">
    <input type="hidden" name="u[news]" value="0"><input type="checkbox" name="u[news]" value="1"><input name="имя"></form>`;
  const { stdout } = await suggestionFor({ "index.html": html(form) }, SITE);
  await send(stdout, "search_2", { field: "Я" });
  await send(stdout, "search_2", { news: true });
  expect(backend.taken.map(Object.fromEntries)).toEqual([
    { "u[news]": "0", имя: "Я", id: "1" },
    { "u[news]": "1", имя: "", id: "1" },
  ]);
});

test("a form that should not be an action is listed with the reason", async () => {
  const cases = [
    ["a.php", '<input type="password" name="p">', "sign-in"],
    ["/users/sign_in", "", "sign-in"],
    ["a.php", '<input name="cardNumber">', "payment"],
    ["a.php", '<input name="n" autocomplete="cc-number">', "payment"],
    ["https://www.paypal.com/cgi-bin/webscr", "", "payment"],
    ["a.php", '<input type="file" name="cv">', "uploads"],
    ["a.php", '<div class="g-recaptcha"></div>', "CAPTCHA"],
    ["a.php", '<input type="hidden" name="csrfmiddlewaretoken" value="x">', "each visit"],
    ["a.php", '<input type="hidden" name="_wpnonce" value="x">', "each visit"],
    ["a.php", "<input required>", "script"],
    ["https://forms.example.test/{{ site.id }}", "", "template code"],
    ["#", "", "posts to a page"],
    ["mailto:a@example.test", "", "mailto:"],
    ["http://forms.example.test/", "", "uses http://"],
    ["a.php", '<input type="hidden" name="cc[]" value="a"><input type="hidden" name="cc[]" value="b">', "several"],
    ["a.php", '<input type="hidden" name="_captcha" value="false">', undefined],
  ];
  const pages = cases.map(([action, controls], index) => [
    `${index + 10}.html`,
    html(`<h1>Page ${index}</h1><form method="post" action="${action}"><input name="f${index}">${controls}</form>`),
  ]);
  const search = html('<h1>Find</h1><form action="/find"><input name="q"></form>');
  const { report } = await indexed({ ...Object.fromEntries(pages), "search.html": search }, "--url", SITE);
  expect(report.forms.map(({ skipped }) => skipped)).toEqual(
    cases.map(([, , why]) => why && expect.stringContaining(why)),
  );
  expect(report.forms.filter(({ suggestion }) => suggestion)).toHaveLength(1);
});

test("a relative address needs the site's, which a crawl knows", async () => {
  const { stdout, stderr } = await foyer(["index", folder({ "index.html": html(BOOKING_FORM) }), "--suggest-actions"]);
  expect(stdout).toBe("");
  expect(stderr).toContain("Skipped: The site's address is unknown. Give it with --url.");
  const site = await serve(({ url }, response) =>
    url === "/"
      ? response.writeHead(200, { "content-type": "text/html" }).end(html(BOOKING_FORM))
      : response.writeHead(404).end(),
  );
  const crawled = await foyer(["index", site.url, "--out", folder(), "--suggest-actions"], { env: cacheEnv() });
  expect(JSON.parse(crawled.stdout).actions.book_a_table.endpoint).toBe(`${site.url}/forms/book.php`);
});

test("foyer form names a misspelt action, and says when the endpoint expects JSON", async () => {
  const plain = { description: "Join <us>.", endpoint: SITE, input: { email: "email" } };
  const config = join(folder({ "site.json": { actions: { join: plain } } }), "site.json");
  expect(await foyer(["form", "joim", "--config", config])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("join"),
  });
  const { stdout, stderr } = await foyer(["form", "join", "--config", config]);
  expect(stdout).toContain("<p>Join &lt;us&gt;.</p>");
  expect(stderr).toContain("must take both");
});

test("foyer dev serves an indexed folder as it is, writes nothing in it, and keeps requests on this machine", async () => {
  const backend = await formBackend("form-name", "contact");
  const actions = { contact: contactAction(`${SITE}send.php`), local: contactAction(backend.url) };
  const home = html("<h1>Bistro</h1><p>Open daily.</p>");
  const { root, files } = await indexed(
    {
      "index.html": home,
      "menu.html": Buffer.from(html("<h1>Café</h1>", '<meta charset="iso-8859-1">'), "latin1"),
      "style.css": "h1{color:red}",
      ".env": "A=1",
      "mira.config.json": { actions },
    },
    "--url",
    `${SITE}en/`,
  );
  const dev = await startDev(root);
  const get = (path, headers = {}) => fetch(dev.site + path, { headers });
  const text = async (path, headers = {}) => (await get(path, headers)).text();
  expect(dev.site).toMatch(/\/en\/$/);
  expect((await text("")).replace(/<script.*<\/script>/, "")).toBe(home);
  expect(await text("style.css")).toBe(files["style.css"]);
  expect(await text("menu.html", { accept: "text/markdown" })).toBe(files["menu.html.md"]);
  expect(Buffer.from(await (await get("menu")).arrayBuffer()).toString("latin1")).toContain("<h1>Café</h1>");
  expect((await get(".env")).status).toBe(404);

  const { call, json } = await connectTo(dev.mcp, { answer: () => YES });
  expect((await json("list_pages")).map(({ url }) => url)).toEqual(["/", "/menu.html"]);
  expect((await call("contact", { email: BOOKING.email })).text).toMatch(/^Sent\. http:\/\/127\.0\.0\.1:\d+\/public\//);
  expect((await call("local", { email: BOOKING.email })).text).toMatch(/^Sent\..*303/);
  expect(backend.taken).toHaveLength(1);
  expect(filesIn(root)).toEqual(files);

  const buildId = async () => (await fetch(new URL("/_foyer/build", dev.site))).text();
  const before = await buildId();
  save(root, { "style.css": "h1{color:green}" });
  expect(await buildId()).not.toBe(before);
});
