import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect } from "../support/clients.ts";
import { built, errorsOf, foyer } from "../support/command.ts";
import { html, indexed } from "../support/indexing.ts";
import { host } from "../support/servers.ts";

function project(data, named = Object.keys(data)) {
  const files = Object.entries(data).map(([name, content]) => [`data/${name}`, content]);
  return { "routes/index.md": "# Shop", "mira.config.json": { foyer: { data: named } }, ...Object.fromEntries(files) };
}

describe("tables", () => {
  test("give the same records however a spreadsheet saved them", async () => {
    const tabs = 'code\titem\tprice\r\n007\tCrème, 12" tin\t4,50\r\n008\t\t\r\n';
    const forms = {
      "commas.csv": 'code,item,price\n007,"Crème, 12"" tin","4,50"\n008,,\n',
      "semicolons.csv": '\ufeffcode;item;price;;\r\n;;;;\r\n007;Crème, 12" tin;4,50;;\r\n008\r\n\r\n',
      "declared.csv": 'sep=;\ncode;item;price\n007;Crème, 12" tin;4,50\n008;;',
      "typed.csv": 'code, item, price\r007 , "Crème, 12"" tin", "4,50"\r008',
      "tabs.tsv": tabs,
      "unicode.tsv": Buffer.from(`\ufeff${tabs}`, "utf16le"),
    };
    const { json, report } = await built(project(forms));
    for (const name of Object.keys(forms)) {
      expect(json(`_mira/data/${name.slice(0, -4)}.json`), name).toEqual([
        { code: "007", item: 'Crème, 12" tin', price: "4,50" },
        { code: "008", item: "", price: "" },
      ]);
    }
    expect(report.warnings).toEqual([]);
  });

  test("keep an empty cell between tabs in its column", async () => {
    const { json } = await built(project({ "gaps.tsv": "a\tb\tc\n\t\t3\n1\t\t3\n" }));
    expect(json("_mira/data/gaps.json")).toEqual([
      { a: "", b: "", c: "3" },
      { a: "1", b: "", c: "3" },
    ]);
  });

  test("are refused, with the line, where a cell could be misread", async () => {
    const errors = await errorsOf(
      project({
        "a.csv": "item,price\ntea,2\ncake,4,50\n",
        "b.csv": "Price list,\nitem,price\ntea,2\n",
        "c.csv": "item,item\ntea,2\n",
        "d.csv": 'item,price\n"tea,2\ncake,3\n',
        "e.csv": Buffer.from("item\ncrème\n", "latin1"),
        "g.csv": "Prices, 2027\nitem;price\ntea;2\n",
        "f.csv": 'item,price\n"tea,2\n"cake",3\n',
      }),
    );
    expect(errors.map(({ file, line, code }) => `${file}:${line} ${code}`)).toEqual([
      "data/a.csv:3 invalid_csv",
      "data/b.csv:1 invalid_csv",
      "data/c.csv:1 invalid_csv",
      "data/d.csv:2 invalid_csv",
      "data/e.csv:2 not_utf8",
      "data/f.csv:2 invalid_csv",
      "data/g.csv:1 invalid_csv",
    ]);
  });
});

test("TOML keeps dates, times and long numbers as they were written", async () => {
  const text = `closed = [2027-02-30, 2027-05-01 09:00:00+02:00] # it's 2027-01-01
id = 12345678901234567890
[2027-12-25]
opens = 09:30:00
note = "until 2027-12-26"
seats = 12`;
  const { json } = await built(project({ "hours.toml": text }));
  expect(json("_mira/data/hours.json")).toEqual({
    closed: ["2027-02-30", "2027-05-01 09:00:00+02:00"],
    id: "12345678901234567890",
    "2027-12-25": { opens: "09:30:00", note: "until 2027-12-26", seats: 12 },
  });
  expect(await errorsOf(project({ "a.toml": "a = 1\nb = tea", "b.toml": "a =\u00a01" }))).toMatchObject([
    { code: "invalid_toml", line: 2 },
    { code: "invalid_toml", message: expect.stringContaining("special space") },
  ]);
});

test("a file that the config does not name is not published, and every unread file gets a warning", async () => {
  const unread = {
    "customers.csv": "name\nSecret",
    "keys.toml": 'a = "Secret"',
    "old/a.json": '"Secret"',
    "b.xlsx": "",
  };
  const sources = project({ ...unread, "prices.csv": "item\ntea" }, ["data/prices.csv"]);
  for (const { files, report } of [await built(sources), await indexed({ ...sources, "index.html": html("<p>Hi") })]) {
    const published = Object.keys(files).filter((path) => path.startsWith("_mira/"));
    expect(published.filter((path) => path.startsWith("_mira/data/"))).toEqual(["_mira/data/prices.json"]);
    expect(published.filter((path) => files[path].includes("Secret"))).toEqual([]);
    const warned = report.warnings.filter(({ code }) => code === "ignored_file").map(({ file }) => file);
    expect(warned).toEqual(["data/b.xlsx", "data/customers.csv", "data/keys.toml", "data/old/a.json"]);
  }
  expect(await errorsOf(project({}, ["gone.csv"]))).toMatchObject([{ code: "invalid_config", key: "foyer.data" }]);
});

describe("a YAML value that silently changes", () => {
  const CHANGED = [
    "a: Our #1 seller",
    "a: Flat # 4",
    "a: #ff0000",
    "a:\n  - #vegan",
    "a: Our\n  #1 seller",
    "a: 1.10",
    "1.10: a",
    "a: 12e3",
    "a: 0x1F",
    "a: +44",
    "a: &more to come",
    "a: ! Important",
    "a: [1,000, 2]",
    "a: { dish: Fish, chips }",
    "a:\n  - Dogs welcome\n  - Note: cash only",
    'a: "C:\\new"',
  ];
  const MEANT = `# A comment
a: Steak pie # reword this
b: 'Our #1 seller' #quoted
c: C#
d: #a comment
  e: |
    Our #1 seller
f: &shared [1,2,3]
g: *shared
price: 4.50
h: [{ i: 1, j: }, 01234, 09:00, 2027-01-01, 1.5, 1.2.0]
nav:
  - index.md
  - about: about.md
`;

  test("gets a warning in a data file and in front matter, and what is meant gets none", async () => {
    const sources = { "routes/index.md": `---\n${MEANT}title: 1.10\n---\nText`, "data/meant.yaml": MEANT };
    for (const [index, text] of CHANGED.entries()) {
      sources[`data/d${index}.yaml`] = text;
      sources[`routes/p${index}.md`] = `---\ntitle: Page\n${text}\n---\nText`;
    }
    const { warnings } = (await built(sources)).report;
    const expected = CHANGED.flatMap((_, index) => [`data/d${index}.yaml`, `routes/p${index}.md`]);
    expect(warnings.map(({ file }) => file).sort()).toEqual(expected.sort());
    expect(warnings.find(({ file }) => file === "routes/p0.md")).toMatchObject({
      code: "changed_value",
      line: 3,
      message: '" #" begins a comment, so "#1 seller" is cut from "Our".',
    });
  });

  test("fails --strict if a comma between braces cut it, however many other warnings come first", async () => {
    const others = Array.from({ length: 12 }, (_, index) => `v${index}: 1.10\n`).join("");
    const sources = {
      "data/hours.yaml": `${others}hours: { days: Monday, Friday, opens: "08:00" }`,
      "data/quoted.yaml": '{ days: "Monday", "Friday" }',
      "content/shops/north.md": "---\r\ntitle: North\r\nhours: { days: Monday, Friday }\r\n---\r\nText",
      "routes/index.md": "---\nhours: { days: Monday, Friday }\n---\nText",
      "routes/visit.mira": "---\nhours: [{ days: Monday, Friday }]\n---\nText",
    };
    const expected = Object.keys(sources).map((file) =>
      expect.objectContaining({
        code: "split_value",
        file,
        message: 'A comma ends a value between { and }, so "Friday" is cut from days and read as a key.',
        hint: expect.stringContaining("quotes around the whole value"),
      }),
    );
    expect((await built(sources)).report.warnings).toEqual(expect.arrayContaining(expected));
    expect(await errorsOf(sources, "--strict")).toEqual(expect.arrayContaining(expected));
    const mended = `a: { days: 'Monday, Friday', "b": , c: [Monday, Friday] }\nset: { d, e }\n${others}`;
    await built({ "routes/index.md": "Text", "data/hours.yaml": mended }, "--strict");
  });
});

test("a data file over 16 MB is published in parts, which read_data and foyer check take as one", async () => {
  // The bulk lies in one deep list, and is full of characters that a cut could break.
  const rows = Array.from({ length: 430 }, (_, id) => ({ id, note: `"${"🫖".repeat(10_000)}\\` }));
  const stock = { shop: { rows }, updated: "today" };
  const { dist, files, json, report } = await built(project({ "stock.json": stock, "hours.json": { opens: 9 } }, []));
  expect(report.warnings).toEqual([]);
  const [hours, { url, parts }] = json("_mira/content.json").data;
  expect(hours).toEqual({ name: "hours", url: "/_mira/data/hours.json" });
  // The first release's reader asks for this file, and says that it is missing.
  expect([url, files["_mira/data/stock.json"]]).toEqual([null, undefined]);
  const strings = parts.map((part) => json(`_mira/index/${part}.json`));
  expect(strings.map((text) => text.isWellFormed())).toEqual([true, true, true]);
  expect(strings.join("") === JSON.stringify(stock)).toBe(true);
  expect(files["llms.txt"]).toContain(`[stock, part 3](/_mira/index/${parts[2]}.json)`);

  const site = await host(dist);
  const reader = await connect(["--url", site.url]);
  expect(await reader.json("read_data", { name: "stock", path: "shop.rows.429.id" })).toBe(429);
  expect(await reader.json("read_data", { name: "stock", path: "updated" })).toBe("today");

  rmSync(join(dist, `_mira/index/${parts[1]}.json`));
  expect(await (await connect(["--dir", dist])).error("read_data", { name: "stock" })).toContain("missing");
  const { stdout, stderr } = await foyer(["check", site.url]);
  expect(stdout + stderr).toContain(parts[1]);
});
