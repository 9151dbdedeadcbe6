import { expect, test } from "vitest";
import { connect } from "../support/clients.ts";
import { folder, save } from "../support/command.ts";
import { host } from "../support/servers.ts";

test("every form of link in llms.txt is a page, but not one in code", async () => {
  const root = folder();
  const { url } = await host(root);
  save(root, {
    "llms.txt": [
      "# Kettle",
      "- [Spaces](<a b.md>)",
      "- **[T[] lists](list.md)** - See [this](lid.md) and [that](more.md)",
      "- [Lid](lid.md): Seals",
      `- ${url}/bare.md`,
      "- [Spout][s]\n\n[s]: spout.md",
      "```\n[Example](no.md)\n```",
    ].join("\n"),
  });
  const { json } = await connect(["--url", url]);
  expect((await json("list_pages")).slice(1)).toMatchObject([
    { url: "/a b.md" },
    { url: "/list.md", title: "T[] lists", description: expect.stringMatching(/^See/) },
    { url: "/lid.md", title: "Lid", description: "Seals" },
    { url: "/bare.md" },
    { url: "/spout.md", title: "Spout" },
    { url: "/more.md" },
  ]);
});

test("pages in llms-full.txt may have front matter and no top heading", async () => {
  const root = folder({
    "llms.txt": "# Kettle",
    "llms-full.txt":
      '---\ntitle: "Lid"\nurl: /lid\n---\n\nSeals.\n\n```\n---\ntitle: Example\n---\n```\n\n---\nurl: /spout\n---\n\n# Spout\n\nPours.\n',
  });
  const { json } = await connect(["--url", (await host(root)).url]);
  expect((await json("list_pages")).map(({ title }) => title)).toEqual(["Kettle", "Lid", "Spout"]);
  expect(await json("search", { query: "seals" })).toMatchObject([{ url: "/lid" }]);
});
