import { expect, test } from "vitest";
import { built, errorsOf, folder, foyer } from "../support/command.ts";

async function buildInHeapOf(megabytes, files) {
  const env = { NODE_OPTIONS: `--max-old-space-size=${megabytes}` };
  return JSON.parse((await foyer(["build", "--root", folder(files), "--json"], { env })).stdout);
}

test.each([
  ["quotes", `${">".repeat(100_000)} Deep`, 5],
  ["lists", `${"- ".repeat(513)}Deep`, 5],
  ["numbered lists in quotes", `${"> 1. ".repeat(300)}Deep`, 5],
  ["indented lists", Array.from({ length: 600 }, (_, depth) => `${"  ".repeat(depth)}- Deep`).join("\n"), 517],
])("%s that nest too deeply are refused, at their line", async (_kind, text, line) => {
  const errors = await errorsOf({ "deep.md": `---\ntitle: Deep\n---\n\n${text}\n` });
  expect(errors).toMatchObject([{ code: "markdown_too_deep", file: "deep.md", line }]);
});

test("quotes at the limit are read, and code may hold any number of their marks", async () => {
  const { files } = await built({ "deep.md": `${">".repeat(512)} Deep\n\n\`\`\`\n${">".repeat(5000)}\n\`\`\`\n` });
  expect(files["deep/index.html"].match(/<blockquote>/g)).toHaveLength(512);
  expect(files["deep.md"]).toContain(">".repeat(5000));
});

test.each([
  ["56 MB of prose", "The kettle boils, and then it switches itself off.\n\n".repeat(1_080_000)],
  ["a million headings", "## Part\n".repeat(1_000_000)],
  ["a million links", "[a](/)\n".repeat(1_000_000)],
])("Markdown with %s is refused in a heap of 512 MB, with the remedy", async (_kind, text) => {
  const { errors } = await buildInHeapOf(512, { "index.md": "# Home", "large.md": text });
  expect(errors).toMatchObject([
    { code: "out_of_memory", file: "large.md", hint: expect.stringMatching(/--max-old-space-size=(1024|2048)\b/) },
  ]);
});

test("a large file that fits the heap is built", async () => {
  const text = `# Log\n\n\`\`\`json\n${"[[1], [2], [3]],\n".repeat(300_000)}\`\`\`\n`;
  expect(await buildInHeapOf(256, { "large.md": text })).toMatchObject({ ok: true });
});
