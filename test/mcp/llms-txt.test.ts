import { expect, test } from "vitest";
import { connect } from "../support/clients.ts";
import { folder, save } from "../support/command.ts";
import { host, serve } from "../support/servers.ts";

test("a site with only llms.txt is listed, searched and read, from its own origin alone", async () => {
  const [root, other] = [folder(), await serve()];
  const { url } = await host(root, { missing: (response) => response.end("<!doctype html><p>App") });
  save(root, {
    "docs/llms.txt": `\ufeff# Kettle\r\n\r\n> All about kettles.\r\n\r\n## Docs\r\n\r\n- [Boiling](${url}/docs/boil.md): Hot water\r\n- [Lid](lid/)\r\n- [Shop](/shop.md)\r\n- [Gone](gone.md)\r\n- [Partner](${other.url}/a.md)\r\n`,
    "docs/llms-full.txt": `# Lid\nSource: ${url}/docs/lid/\n\nReplace the ring.\n\n\`\`\`sh\n# Not a page\n\`\`\`\n\n# Spout\n\nIt pours.\n`,
    "docs/boil.md": "# Boiling\n\n## Descaling\n\nUse [vinegar](https://example.test/).\n",
    "shop.md": "# Shop\n\nOpen on Sundays.",
  });
  const { json, call, error, tools } = await connect(["--url", `${url}/docs/`]);
  expect(await tools()).toHaveLength(7);
  expect(await json("site_info")).toMatchObject({
    site: { title: "Kettle", description: "All about kettles." },
    coverage: { pages: 6, searched_in_full: 5, llms_full: "read", links_to_other_hosts: 1 },
  });
  expect((await json("list_pages")).map((page) => page.url)).toEqual([
    "/llms.txt",
    "/boil.md",
    "/lid/",
    "/shop.md",
    "/gone.md",
    "/llms-full.txt/spout",
  ]);
  expect(await json("search", { query: "vinegar" })).toMatchObject([{ url: "/boil.md", section: "descaling" }]);
  expect(await json("search", { query: "sundays" })).toMatchObject([{ url: "/shop.md" }]);
  expect((await call("read_page", { url: `${url}/docs/boil.md#descaling` })).text).toMatch(/^## Descaling/);
  expect((await call("read_page", { url: "/lid/" })).text).toMatch(/Replace the ring.*Not a page\n```\n\n$/s);
  expect(await error("read_page", { url: "/gone.md" })).toContain("fallback page");
  expect([await json("list_media"), other.requests]).toEqual([[], []]);
});

test("search fetches a bounded number of files and says so, and the rest can still be read", async () => {
  const links = Array.from({ length: 300 }, (_, n) => `- [Page ${n}](/p${n}.md)`).join("\n");
  const site = await serve(({ url }, response) =>
    url === "/llms.txt"
      ? response.end(`# Big\n${links}`)
      : url.endsWith(".md")
        ? response.end(`Text of ${url}`)
        : response.writeHead(404).end(),
  );
  const { json, call } = await connect(["--url", site.url]);
  expect((await json("site_info")).coverage).toMatchObject({ pages: 301, searched_in_full: 201, llms_full: "absent" });
  expect(site.requests.filter(({ url }) => url.endsWith(".md"))).toHaveLength(200);
  expect((await call("read_page", { url: "/p299.md" })).text).toBe("Text of /p299.md");
});

test("a site with neither gets an error that says what its owner can run", async () => {
  const { error } = await connect(["--url", (await host(folder())).url]);
  expect(await error("search", { query: "a" })).toContain("foyer index");
});
