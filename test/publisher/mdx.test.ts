import { expect, test } from "vitest";
import { built, errorsOf } from "../support/command.ts";

const COMPONENTS = {
  "components/Tip.mira":
    '<template>\n<blockquote class="tip">\n\n    <strong>{{ props.title }}</strong>\n<slot /></blockquote>\n</template><style>.tip{color:red}</style>',
  "components/Badge.mira": '<em class="badge"><slot />{#if props.loud}!{/if}</em>',
  "components/List.mira": "<ul>{#each props.items as item}<li>{{ item.name }}{{ site.title }}</li>{/each}</ul>",
};

test("components wrap their children on the page, and become Markdown in the copy", async () => {
  const { files, report } = await built({
    ...COMPONENTS,
    "routes/index.mdx": [
      'import Tip from "./Tip"',
      "",
      "# Tea {#tea}",
      "{/* A private\nremark */}",
      '<Tip\n  title="Hot & fresh">',
      "    Use *fresh* water, <Badge loud>always</Badge>.",
      "",
      "    <Tip title={'It\\'s inside'}>",
      "      ```js",
      "      boil({ <Tip> });",
      "      ```",
      "    </Tip>",
      "</Tip>",
      '<List items={[{"name": "<a>}"}]} />',
      "A literal \\{brace} and `<Nothing {x}>`.",
    ].join("\n"),
  });
  expect(report.warnings).toMatchObject([
    { code: "unknown_name", file: "components/List.mira", message: "There is no site, so this shows nothing." },
  ]);
  const html = files["index.html"];
  expect(html).toContain('<p>Use <em>fresh</em> water, <em class="badge">always!</em>.</p>');
  expect(html.match(/<blockquote class="tip">/g)).toHaveLength(2);
  expect(html).toContain("<ul><li>&lt;a&gt;}</li></ul>");
  expect(html).toContain("@layer components{.tip{color:red}}");
  expect(JSON.stringify(files)).not.toMatch(/private|import Tip|foyer-use/);
  expect(
    files["index.md"]
      .split("---\n\n")[1]
      .replace(/\n{3,}/g, "\n\n")
      .replace(/ +$/gm, "")
      .replace(/(?:>\n){2,}/g, ">\n"),
  ).toBe(
    [
      "# Tea {#tea}",
      "",
      "> **Hot & fresh**",
      ">",
      "> Use *fresh* water, *always!*.",
      ">",
      "> > **It's inside**",
      "> >",
      "> > ```js",
      "> > boil({ <Tip> });",
      "> > ```",
      "",
      "- \\<a>}",
      "",
      "A literal \\{brace} and `<Nothing {x}>`.",
      "",
    ].join("\n"),
  );
});

test("a component in a list stays in its item, and lines are told as the file has them", async () => {
  const { files, report } = await built({
    ...COMPONENTS,
    "routes/index.mdx": '1. First\n\n   <Tip\n     title="T">\n   [gone](/gone/)\n   </Tip>\n\n2. [Second](/lost/)',
  });
  expect(files["index.html"].match(/<ol/g)).toHaveLength(1);
  expect(files["index.md"]).toContain("   > [gone](/gone/)");
  expect(report.warnings.map(({ line }) => line)).toEqual([5, 8]);
});

test.each([
  ["export const a = 1", "An export is not run"],
  ["Sum: {1 + 1}", "An expression in braces"],
  ["<Tpi />", '"Tip"'],
  ["<Tip>\nText", "never closed"],
  ["</Tip>", "closes nothing"],
  ["<Tip title={name} />", "not JSON or quoted text"],
  ["<Tip {...props} />", "cannot be read"],
  [`${"<Tip>".repeat(17)}${"</Tip>".repeat(17)}`, "nest over 16"],
])("%s is an error with its line", async (text, words) => {
  expect(await errorsOf({ ...COMPONENTS, "routes/index.mdx": `---\ntitle: A\n---\n${text}` })).toMatchObject([
    { file: "routes/index.mdx", line: 4, message: expect.stringContaining(words) },
  ]);
});

test.each([
  ["<blockquote>Said<footer>{{ props.by }}: <slot /></footer></blockquote>", /Said.*Cook:.*Boil \*it\*/s],
  ["<form><label>Name</label><slot /></form>", /Boil \*it\*/],
  ["<p>Go</p><nav><button><slot /></button></nav>", /Go.*Boil \*it\*/s],
  ["<p>Go</p><div hidden><slot /></div>", /^(?!.*Boil).*Go/s],
])("the copy has the children of %s if a visitor sees them", async (template, copy) => {
  const { files } = await built({
    "components/Box.mira": template,
    "routes/block.mdx": '<Box by="Cook">\nBoil *it*\n</Box>',
    "routes/inline.mdx": 'Then <Box by="Cook">Boil *it*</Box>.',
  });
  expect(files["block.md"]).toMatch(copy);
  expect(files["inline.md"]).toMatch(copy);
});

test("components that multiply their children are refused before they fill the memory", async () => {
  const errors = await errorsOf({
    "components/Echo.mira": "<slot />".repeat(20),
    "routes/index.mdx": `Say ${"<Echo>".repeat(12)}a${"</Echo>".repeat(12)}`,
  });
  expect(errors).toMatchObject([{ code: "page_too_large", file: "routes/index.mdx" }]);
});
