import { readFileSync } from "node:fs";
import { join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import { officialClient } from "./support/clients.ts";
import { FOYER, folder, foyer, REPOSITORY, run } from "./support/command.ts";
import { serve } from "./support/servers.ts";
import { kettleSite, siteWithAction } from "./support/sites.ts";
import { atTerminal, HAS_TERMINAL } from "./support/terminal.ts";

const BOOK = ["call", "book_table", "name=007", "party_size=2", "date=2027-03-05", "time=19:30"];

test("--version is the package's", async () => {
  const { version } = JSON.parse(readFileSync(join(REPOSITORY, "package.json"), "utf8"));
  expect((await foyer(["--version"])).stdout).toBe(`${version}\n`);
});

test.each([
  [["bild"]],
  [["mcp"]],
  [["mcp", "--root", ".", "--dir", ""]],
  [["mcp", "--dir", ".", "--private"]],
  [["mcp", "--dir", ".", "--max-pages", "0"]],
  [["mcp", "--dir", ".", "--consent", "no"]],
  [["mcp", "--dir", ".", "--http", "70000"]],
  [["mcp", "--dir", ".", "--host", "127.0.0.1"]],
  [["mcp", "--dir", ".", "--http", "0", "--allow-host", "https://example.test"]],
  [["call", "search", "word", "--dir", "."]],
])("the wrong call %j exits with 2", async (args) => {
  expect(await foyer(args)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining("error:") });
});

describe("foyer call", () => {
  test("converts text by the declared types, and keeps the result alone on stdout", async () => {
    const root = folder(kettleSite());
    const args = ["collection=teas", 'where={"price":{"gt":10}}', "fields=title,price", "limit=1"];
    const { code, stdout, stderr } = await foyer(["call", "list_entries", ...args, "--root", root]);
    expect([code, JSON.parse(stdout).entries]).toEqual([0, [{ title: "Sencha", price: 14.5 }]]);
    expect(stderr).toContain("offset: 1");
    expect(await foyer(["call", "read_page", "url=/none/", "--root", root])).toMatchObject({ code: 1, stdout: "" });
  });

  test("with no terminal shows the summary, sends nothing and fails", async () => {
    const endpoint = await serve();
    const { code, stderr } = await foyer([...BOOK, "--root", folder(siteWithAction(endpoint.url))]);
    expect(code).toBe(1);
    expect(stderr).toMatch(/Send to: .*name: "007"\nparty_size: 2\n.*no terminal/s);
    expect(endpoint.requests).toEqual([]);
  });

  test.runIf(HAS_TERMINAL)("at a terminal sends only on a yes", async () => {
    const endpoint = await serve();
    const args = [process.execPath, FOYER, ...BOOK, "--root", folder(siteWithAction(endpoint.url))];
    expect((await atTerminal(args, "")).code).toBe(1);
    expect(endpoint.requests).toEqual([]);
    expect(await atTerminal(args, "y")).toEqual({ code: 0, screen: expect.stringContaining("Sent.") });
    expect(endpoint.requests).toHaveLength(1);
  });
});

describe("foyer connect", () => {
  test("prints a config that works from any folder, with no PATH", async () => {
    const { stdout } = await foyer(["connect", "--root", "."], { cwd: folder(kettleSite()) });
    const [launch] = Object.values(JSON.parse(stdout).mcpServers);
    const client = officialClient("v2 legacy");
    await client.connect(new StdioClientTransport({ ...launch, cwd: folder(), env: { PATH: "" } }));
    onTestFinished(() => client.close());
    expect((await client.callTool({ name: "site_info" })).content[0].text).toContain("Kettle");
  });

  test("sets the consent mode and result size that suit the client", async () => {
    const configFor = async (client) =>
      (await foyer(["connect", "--stdio", "--url", "https://www.example.test/", "--client", client])).stdout;
    expect(JSON.parse(await configFor("cursor")).mcpServers["example-test"].args.slice(-2)).toEqual([
      "--consent",
      "browser",
    ]);
    const { stdout } = await foyer(["connect", "--dir", ".", "--client", "gemini"], { env: { BROWSER: "firefox" } });
    expect(Object.values(JSON.parse(stdout).mcpServers)[0].env).toMatchObject({ BROWSER: "firefox" });
    expect(await configFor("codex")).toMatch(/^\[mcp_servers\.example-test\]\n.*"--max-result","9"\]\n$/s);
  });
});

describe("the bistro example", () => {
  const visit = join(REPOSITORY, "examples/visit-bistro.js");

  test("with no terminal shows the booking and sends it only with --yes", async () => {
    const shown = await run(process.execPath, [visit]);
    expect(shown).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Dogs are welcome.*Leek soup.*Send to:.*Nothing reached the inbox/s),
    });
    expect(shown.stderr).not.toContain("warning");
    expect((await run(process.execPath, [visit, "--yes"])).stdout).toMatch(
      /Sent\..*In the owner's inbox: .*Demo guest/s,
    );
  });

  test.runIf(HAS_TERMINAL)("asks at a terminal, and leaves the site running", async () => {
    expect((await atTerminal([process.execPath, visit], "y")).screen).toMatch(
      /In the owner's inbox: .*The site: +http/s,
    );
  });
});
