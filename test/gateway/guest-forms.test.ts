import { expect, test } from "vitest";
import { ENGLISH, PLACEHOLDER } from "../../src/core/guest-pages.ts";
import { FRENCH } from "../../src/gateway/kinds/inbox/languages/french.ts";
import { GERMAN } from "../../src/gateway/kinds/inbox/languages/german.ts";
import { PORTUGUESE } from "../../src/gateway/kinds/inbox/languages/portuguese.ts";
import { SPANISH } from "../../src/gateway/kinds/inbox/languages/spanish.ts";
import { BOOKING, inboxOn, postForm } from "../support/inbox.ts";

const URL_ENCODED = { "content-type": "application/x-www-form-urlencoded" };
const FIELDS = {
  ...{ name: "string?", size: "integer?", weight: "number?", at: "time?", day: "date?", email: "email?" },
  ...{ dog: "boolean?", news: { type: "string?", enum: ["yes", "no"] } },
  sides: { type: "string[]?", enum: ["rice", "salad"] },
};

/** Posts a body as it is, and gives the input that was stored, or the error's message. */
async function outcomeOf(gateway, body, headers = typeof body === "string" ? URL_ENCODED : {}) {
  const response = await fetch(gateway.publicUrl, {
    method: "POST",
    body,
    headers: { accept: "application/json", ...headers },
  });
  const { reference, error } = await response.json();
  return error ? error.message : (await gateway.get(`/v1/inbox/${reference}`)).input;
}

function alertOn(page) {
  const [, alert = ""] = /role="alert">(.*?)<\/div>/s.exec(page) ?? [];
  return alert.split(/<[^>]+>/).flatMap((text) => text.trim() || []);
}

test("an action that takes any name keeps the answers that look like buttons", async () => {
  const gateway = await inboxOn("sqlite", { fields: FIELDS });
  const answers = { action: "unsubscribe", item: "Book", x: "12" };
  const posted = (name) => outcomeOf(gateway, `${new URLSearchParams({ name, ...answers })}`);
  const schema = { type: "object", properties: { name: { type: "string" } } };
  for (const [name, input_schema, kept] of [
    ["No schema", undefined, answers],
    ["Open", schema, answers],
    ["Closed", { ...schema, additionalProperties: false }, {}],
  ]) {
    await gateway.ok("PATCH", "/v1/actions/book_table", { input_fields: null, input_schema });
    expect(await posted(name)).toEqual({ name, ...kept });
  }
});

test("a form gives the same input however it was written and filled in, or says why not", async () => {
  const gateway = await inboxOn("sqlite", { fields: FIELDS });
  for (const [body, expected] of [
    ["dog=on", { dog: true }],
    ["dog=0&dog=1", { dog: true }],
    ["dog=on&dog=false", { dog: true }],
    ["dog=0", { dog: false }],
    ["news=no&news=yes", { news: "yes" }],
    ["sides[]=&sides%5B%5D=rice&sides[]=salad", { sides: ["rice", "salad"] }],
    ["name=A&submit=Book+a+table", { name: "A" }],
    ["name=A&btnSend=&commit=Los&go.x=3&go.y=4&_charset_=UTF-8&table=Reservar", { name: "A" }],
    [
      "name=+Ren%C3%A9e+&email=+a@example.test+&day=+2027-03-05",
      { name: "Renée", email: "a@example.test", day: "2027-03-05" },
    ],
    ["name=é 100%", { name: "é 100%" }],
    [
      "size=１２&at=１９：３０&day=２０２７－０３－０５&name=１",
      { size: 12, at: "19:30", day: "2027-03-05", name: "１" },
    ],
    ["weight=1.000&size=2.0", { weight: 1, size: 2 }],
    ...Object.entries({
      ...{ "9:30": "09:30", "7pm": "19:00", "7:30 P.M.": "19:30", "12am": "00:00", "12pm": "12:00" },
      ...{ "19.30": "19:30", "19h30": "19:30", "19 Uhr": "19:00", "9:30:15": "09:30:15" },
    }).map(([typed, at]) => [`at=${typed}`, { at }]),
    ...["7", "13pm", "0am", "24:00", "9:3"].map((typed) => [`at=${typed}`, /24-hour time/]),
    ...["1.000", "12.500", "１．０００"].map((typed) => [`size=${typed}`, /thousands or decimals/]),
    ["size=1,000", /whole number/],
    ["size=1²", /whole number/],
    ["name=Ren%E9e", /not sent as UTF-8/],
    ["name=A&name=B", /must be a string/],
    ["name=A&send_newsletter=on", /"send_newsletter" is not a known field/],
    ["name=A&vegan=vegan", /"vegan" is not a known field/],
  ])
    expect(await outcomeOf(gateway, body), body).toEqual(
      expected instanceof RegExp ? expect.stringMatching(expected) : expected,
    );
});

test("a multipart form is taken, unless it has a file or is not UTF-8", async () => {
  const gateway = await inboxOn("sqlite", { fields: FIELDS });
  const form = new FormData();
  form.append("name", "Renée\nB");
  form.append("sides[]", "rice");
  form.append("photo", new File([], "none"));
  expect(await outcomeOf(gateway, form)).toEqual({ name: "Renée\nB", sides: ["rice"] });
  form.append("photo", new File([new Uint8Array([255])], "me.png"));
  expect(await outcomeOf(gateway, form)).toContain("holds a file");

  const headers = { "content-type": "multipart/form-data; boundary=b" };
  const latin1 = Buffer.from('--b\r\nContent-Disposition: form-data; name="name"\r\n\r\nRenée\r\n--b--\r\n', "latin1");
  expect(await outcomeOf(gateway, latin1, headers)).toContain("not sent as UTF-8");
  expect(await outcomeOf(gateway, "--b\r\n", headers)).toContain("not valid multipart");
  for (const request of [
    { body: latin1, headers },
    { body: "name=Ren%E9e", headers: URL_ENCODED },
  ])
    expect(await (await fetch(gateway.publicUrl, { method: "POST", ...request })).text()).toContain('value="Renée"');
  expect(await gateway.requests()).toHaveLength(1);
});

test("a browser is redirected, only to where the action says, and a program gets 200", async () => {
  const gateway = await inboxOn("sqlite");
  const post = (accept, extra = {}) =>
    fetch(gateway.publicUrl, {
      method: "POST",
      redirect: "manual",
      headers: { accept, referer: "https://elsewhere.example/" },
      body: new URLSearchParams({ ...BOOKING, "foyer:back": "https://elsewhere.example/", ...extra }),
    });
  const { status_url: statusUrl } = await (await post("application/json, text/plain, */*")).json();
  const redirect = await post("text/html,application/xhtml+xml,*/*;q=0.8");
  expect([redirect.status, new URL(redirect.headers.get("location"), gateway.publicUrl).href]).toEqual([
    303,
    statusUrl,
  ]);

  await gateway.ok("PATCH", "/v1/actions/book_table", { guest_pages: { success_url: "https://shop.example/danke/ü" } });
  expect((await post("text/html")).headers.get("location")).toBe("https://shop.example/danke/%C3%BC");
  expect((await post("text/html", { success_url: "https://elsewhere.example/" })).status).toBe(400);
  expect((await post("*/*")).status).toBe(200);
  for (const guest_pages of [
    { success_url: "javascript:alert(1)" },
    { strings: { bak: "" } },
    { strings: { back: "{x}" } },
  ])
    expect((await gateway.send("PATCH", "/v1/actions/book_table", { guest_pages })).status).toBe(400);
});

test("errors are in the guest's language, with the site's labels and its own strings", async () => {
  const fields = {
    name: { type: "string", max_length: 3 },
    size: { type: "integer", max: 8 },
    day: { type: "date", min: "2099-01-02", max: "2099-01-10", weekdays: ["Fri", "Sat"], closed: ["2099-01-09"] },
    at: { type: "time", min: "19:00", max: "19:30", step: 30 },
  };
  const gateway = await inboxOn("sqlite", { fields });
  const labels = { size: "Personen", day: "Tag", at: "Uhrzeit" };
  const speak = (lang, strings = undefined) =>
    gateway.ok("PATCH", "/v1/actions/book_table", {
      capacity: { per: ["day", "at"], sum: "size", max: 8 },
      guest_pages: { lang, labels, strings },
    });
  const good = { name: "Ana", size: 8, day: "2099-01-02", at: "19:00" };
  const pageFor = async (changes) => (await postForm(gateway.publicUrl, { ...good, ...changes })).page;
  await speak("de-AT", { required: "Das <fehlt> noch." });
  for (const [changes, words] of [
    [{ name: "" }, "Name: Das &lt;fehlt&gt; noch."],
    [{ name: "Anna" }, "Name: Bitte kürzen Sie den Text auf 3 Zeichen. Er hat 4."],
    [{ size: "zwei" }, "Personen: Bitte geben Sie eine ganze Zahl in Ziffern ein, etwa 2."],
    [{ size: "1.000" }, `Personen: ${GERMAN.has_separator}`],
    [{ size: 9 }, "Personen: Das Maximum ist 8."],
    [{ day: "2020-01-03" }, "Tag: Frühestens möglich: Freitag, 2. Jänner 2099."],
    [{ day: "2099-01-05" }, "Tag: Bitte wählen Sie einen Freitag oder Samstag."],
    [{ day: "2099-01-09" }, `Tag: ${GERMAN.closed_day}`],
    [{ at: "19:10" }, "Uhrzeit: Bitte wählen Sie eine Uhrzeit im Abstand von 30 Minuten, etwa 19:00 oder 19:30."],
  ])
    expect(alertOn(await pageFor(changes))).toEqual([words]);

  await speak("fr");
  expect(await pageFor({})).toMatch(/<html lang="fr">.*Demande reçue.*Personen.*vendredi 2 janvier 2099/s);
  expect(alertOn(await pageFor({ name: "Ben" })).slice(0, 3)).toEqual([
    FRENCH.slot_full,
    FRENCH.nearest_free,
    "vendredi 2 janvier 2099, 19:30",
  ]);
  for (const [lang, shown, heading] of [
    ["es", "es", SPANISH.new_heading],
    ["pt_BR", "pt-BR", PORTUGUESE.new_heading],
    ["ja", "en", ENGLISH.new_heading],
    ["not a tag", "en", ENGLISH.new_heading],
  ]) {
    await speak(lang);
    expect(await pageFor({})).toMatch(new RegExp(`<html lang="${shown}">.*${heading}`, "s"));
  }
  const nowhere = await postForm(`${gateway.publicUrl}s`, good, { "accept-language": "en;q=0.5,es-MX" });
  expect(alertOn(nowhere.page)).toEqual([SPANISH.form_closed]);
});

test("each translation fills in what the English does", () => {
  const placeholdersOf = (strings) =>
    Object.entries(strings).map(([key, text]) => [key, String(text).match(PLACEHOLDER)?.sort()]);
  for (const language of [GERMAN, FRENCH, SPANISH, PORTUGUESE])
    expect(placeholdersOf(language)).toEqual(placeholdersOf(ENGLISH));
});
