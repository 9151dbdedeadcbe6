import { describe, expect, test } from "vitest";
import { BASE, built, errorsOf, page } from "../support/command.ts";
import { png } from "../support/media.ts";

const textOf = (copy) => copy.replace(/^---\n.*?\n---\n\n/s, "").trimEnd();
const placesOf = ({ warnings }) => warnings.map(({ code, file, line }) => `${code} ${file}:${line}`);

test("a title comes from front matter, a level-one heading or the file's name", async () => {
  const { json } = await built({
    "README.md": "## Install",
    "a.md": page({ title: "Stated" }, "# Other"),
    "b.md": "## Before\n\n# Late",
    "Refunds v1.2.md": "We repay.\n\n## Exceptions\n\n```sh\n# comment\n```",
    "Embeds.md": "![[b]]",
  });
  expect(Object.fromEntries(json("_mira/search.json").map(({ url, title }) => [url, title]))).toEqual({
    "/": "Documentation",
    "/a/": "Stated",
    "/b/": "Late",
    "/Refunds v1.2/": "Refunds v1.2",
    "/Embeds/": "Embeds",
  });
});

describe("TOML front matter", () => {
  test("is read as YAML's is, and its marks hold", async () => {
    const { files, report } = await built({
      "a.md":
        "\ufeff+++ \r\ntitle = 1.10\r\ndate = 2027-03-05\r\ndraft = false\r\n[cover]\r\nhidden = true\r\n+++\r\nHi",
      "b.md": "---toml\ntitle = 'Bee'\n---\nHo",
      "c.md": "+++\ndraft = true\n+++\nZanzibar",
      "d.md": "<!-- a -->\n--- toml\nprivate = true\n---\nZanzibar",
      "e.md": '+++\n[params]\nauthor = "A"\ndraft = true\n+++\nZanzibar',
    });
    expect(files["a.md"]).toMatch(/title: "1.10".*2027-03-05.*# 1.10\n\nHi\n$/s);
    expect(textOf(files["b.md"])).toBe("# Bee\n\nHo");
    expect(JSON.stringify(files)).not.toContain("Zanzibar");
    expect(placesOf(report)).toEqual(["private_page d.md:3", "private_page e.md:4"]);
  });

  test("is an error at its line if it is malformed or never ends", async () => {
    const errors = await errorsOf({ "a.md": "+++\na = 1\ndraft: true\n+++\n", "b.md": "+++\ndraft = true\n---\nHi" });
    expect(errors).toMatchObject([
      { code: "invalid_toml", file: "a.md", line: 3 },
      { code: "invalid_front_matter", file: "b.md" },
    ]);
  });
});

describe("links", () => {
  const vault = {
    ".obsidian/app.json": "{}",
    "mira.config.json": { site: { url: BASE } },
    "plants/Seed list.md": page({ aliases: ["Seeds"] }, "## Beans & peas\n\nSow in May. ^when\n\n## Roots\n\nThin."),
    "plants/Plan.md": "Near",
    "old/far/Plan.md": "Far",
    "files/bed 1.png": png(4, 3),
    "files/terms.txt": "Terms",
  };

  test("a wiki link finds a page by its name, its path or an alias, and a heading in it", async () => {
    const links = {
      "[[seed list]]": "[seed list](/kettle/plants/Seed%20list/)",
      "[[Seeds#Beans & peas|the beans]]": "[the beans](/kettle/plants/Seed%20list/#beans-peas)",
      "[[Seed list.md#^when]]": "[Seed list.md](/kettle/plants/Seed%20list/)",
      "[[Plan]]": "[Plan](/kettle/plants/Plan/)",
      "[[far/Plan\\|far]]": "[far](/kettle/old/far/Plan/)",
      "[[#Top]]": "[Top](/kettle/#top)",
      "[short](Seed%20list.md)": "[short](/kettle/plants/Seed%20list/)",
      "[[1]](#top) [[1, 2]] [[ -f a ]]": "[[1]](/kettle/#top) [[1, 2]] [[ -f a ]]",
    };
    const { files } = await built({ ...vault, "index.md": `# Top\n\n${Object.keys(links).join("\n\n")}` }, "--strict");
    expect(textOf(files["index.md"])).toBe(`# Top\n\n${Object.values(links).join("\n\n")}`);
  });

  test("an embed shows a picture, a section or a block, and links to any other file", async () => {
    const index = "# Top\n![[bed 1.png|A bed|300]]\n\n![[Seeds#Roots]]\n> ![[Seeds#^when]]\n\n![[terms.txt]]";
    const { files } = await built({ ...vault, "index.md": index }, "--strict");
    expect(textOf(files["index.md"]).replace(/-\w{4}\./g, ".")).toBe(
      "# Top\n\n![A bed](/kettle/media/bed-1.png)\n\n## Roots\n\nThin.\n\n> Sow in May.\n\n[terms.txt](/kettle/media/terms.txt)",
    );
    expect(files["plants/Seed list.md"]).not.toContain("^when");
  });

  test("a wiki link to no page, or to a draft's alias, is a warning", async () => {
    const { files, report } = await built({
      "a.md": "Hi\n\n[[Nowhere]]\n[[Soon|later]] ![[b.png]]",
      "zanzibar.md": page({ draft: true, aliases: ["Soon"] }),
      "_private/b.png": png(1, 1),
    });
    expect(placesOf(report).sort()).toEqual(["broken_link a.md:3", "broken_link a.md:4", "missing_image a.md:4"]);
    expect(JSON.stringify(files)).not.toMatch(/zanzibar|media\/b-/);
  });

  test("a link to the HTML that another tool made of a draft publishes nothing of it", async () => {
    const { files, report } = await built({
      "README.md": "[a](soon.html)\n[b](soon/index.html)\n[[soon.html]]\n[c](chart.html)",
      "soon.md": page({ draft: true }, "Zanzibar"),
      "soon.html": "<p>Zanzibar</p>",
      "soon/index.html": "<p>Zanzibar</p>",
      "chart.html": "<p>Chart</p>",
    });
    expect(JSON.stringify(files)).not.toContain("Zanzibar");
    expect(Object.keys(files).filter((file) => file.startsWith("media/"))).toEqual([expect.stringContaining("chart")]);
    expect(placesOf(report)).toEqual([1, 2, 3].map((line) => `broken_link README.md:${line}`));
  });

  test("a link may name a page as its generator does", async () => {
    const links = '[a](../b.html#two) [b](/guide/index.html) [c]({{< relref "b.md#two" >}}) [d]({% link b.md %})';
    const { files } = await built({ "guide/README.md": links, "b.md": "## Two" }, "--strict");
    expect(files["guide.md"]).toContain("[a](/b/#two) [b](/guide/) [c](/b/#two) [d](/b/)");
  });
});

describe("callouts", () => {
  test("each generator's become alerts, and hold Markdown", async () => {
    const callouts = {
      '!!! warning "Hot `lid`"\n\n    Use [[b]].\n\n    ```sh\n    !!! note "a"\n    ```\nAfter':
        '> [!WARNING] Hot `lid`\n>\n> Use [b](/b/).\n>\n> ```sh\n> !!! note "a"\n> ```\n\nAfter',
      "1. Step\n\n    ??? tip\n\t\tFolded": "1. Step\n\n    > [!TIP]-\n    > Folded",
      '=== "Gas"\n\n    Light it.\n\n=== "Coal"\n    Stoke it.': "**Gas**\n\nLight it.\n\n**Coal**\n\nStoke it.",
      "Before\n:::: danger STOP\nOuter\n::: info\n```\n:::\n```\n:::\n::::":
        "Before\n\n> [!DANGER] STOP\n>\n> Outer\n>\n> > [!INFO]\n> > ```\n> > :::\n> > ```",
      ":::note[Mind *this*]\n\nText\n\n:::": "> [!NOTE] Mind *this*\n>\n> Text",
      ':::note{title="Mind {the} `step`"}\nText\n:::': "> [!NOTE] Mind {the} `step`\n>\n> Text",
      "::: {.callout-tip title='Two words'}\nText\n:::": "> [!TIP] Two words\n>\n> Text",
      ':::details{title="When we open"}\nText\n:::': "> [!DETAILS]- When we open\n>\n> Text",
      "::: code-group\n```js\na\n```\n:::": "```js\na\n```",
      "> [!faq]+ Why [[b]]?\n> Because.": "> [!faq]+ Why [b](/b/)?\n>\n> Because.",
      "!!! this is no callout": "!!! this is no callout",
    };
    const sources = Object.fromEntries(Object.keys(callouts).map((text, at) => [`${at}.md`, `# T\n\n${text}\n`]));
    const { files, report } = await built({ ...sources, "b.md": "> [!NOTE]\n> Plain" });
    expect(Object.keys(sources).map((file) => textOf(files[file]).slice(5))).toEqual(Object.values(callouts));
    expect(report.warnings).toEqual([]);
    expect(files["0/index.html"]).toContain('<p class="markdown-alert-title">Hot <code>lid</code></p>');
    expect(files["1/index.html"]).toMatch(/<details class="markdown-alert-tip">\s*<summary[^>]*>Tip</);
    expect(files["9/index.html"]).toMatch(/<details class="markdown-alert-faq" open/);
    expect(files["b/index.html"]).toMatch(/title">Note<\/p>\s*<p>Plain</);
  });

  test("a problem inside or after one is reported at its own line", async () => {
    const { report } = await built({ "a.md": page({}, "Text\n!!! note\n\n\n    [a](x.md)\n[b](y.md)") });
    expect(placesOf(report)).toEqual(["broken_link a.md:7", "broken_link a.md:8"]);
  });
});

test("code is never touched, and gets no warning", async () => {
  const syntax =
    "[[b]] ![[b]] <!--@include: b.md--> {{#include b.md}} {% include b.md %} {{< a >}} [!INCLUDE [a](b.md)]";
  const lines = `${syntax}\n::: tip\na\n:::\n!!! note\n    a\n--8<-- "b.md"\n<<< ./b.md\n{{#include b.md}}`;
  const text = [
    "# T",
    `\`${syntax}\``,
    `\`\`\`text\n${lines}\n\`\`\``,
    lines.replace(/^/gm, "    "),
    `<pre>\n[[b]]\n::: tip\na\n:::\n</pre>`,
    "~~~markdown\n{{#include c.rs}}\n~~~",
  ].join("\n\n");
  const { files, report } = await built({ "a.md": text, "b.md": "Bee", "c.rs": "fn c() {}" });
  expect(textOf(files["a.md"])).toBe(text);
  expect(report.warnings).toEqual([]);
});

test("syntax that is not read stays as text, with one warning for each kind", async () => {
  const text = "Hi\n\n{{< youtube a >}} {{% x %}}\n\n{% if a %}{{ site.title }}\n\n::: kettle.api";
  const { files, report } = await built({ "a.md": text, "b.md": text, "c.md": text }, "--strict");
  expect(files["b.md"]).toContain(text);
  expect(placesOf(report)).toEqual([3, 5, 5, 7].map((line) => `unread_syntax a.md:${line}`));
  expect(report.warnings[0].message).toMatch(/Hugo shortcode.*2 other files/);
});

test.each([
  ["{!b.md!}", "An include such as"],
  ["{! b.md !lines=1-2}", "An include such as"],
  ["```{note}\nHot\n```", "A MyST directive"],
  ["> ~~~{figure} a.png\n> ~~~", "A MyST directive"],
  ["See {ref}`lids`.", "A MyST role"],
  ["{# Check\nthis #}", "A Jinja {# comment"],
  ["A {#note#} here", "A Jinja {# comment"],
])("%j is not read, and says so unless it is an example", async (text, what) => {
  const example = `# Example {#own-id}\n\n\`\`\`\`md\n${text}\n\`\`\`\`\n\n${text.replace(/^/gm, "    ")}`;
  const { report } = await built({ "a.md": example, "b.md": `# T\n\n${text}` });
  expect(placesOf(report)).toEqual(["unread_syntax b.md:3"]);
  expect(report.warnings[0].message).toContain(what);
});
