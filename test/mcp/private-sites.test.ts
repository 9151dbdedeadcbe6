// biome-ignore-all lint/suspicious/noTemplateCurlyInString: ${NAME} is how a header names a variable.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import { openSite, serveMcp } from "../../src/app/index.ts";
import { CLIENT_KINDS, connect, officialClient, sessionOf } from "../support/clients.ts";
import { built, cacheEnv, filesIn, folder, foyer } from "../support/command.ts";
import { connectTo, INITIALIZE, post, startOverHttp } from "../support/http.ts";
import { host, serve } from "../support/servers.ts";
import { BOOKING, siteWithAction } from "../support/sites.ts";
import { webPage, website } from "../support/websites.ts";

const SECRET = "s3cr3t-$&-value";
const TOKEN = "a-token-long-enough-to-pass";
const HEADER = ["--header", "Authorization: Bearer ${WIKI_TOKEN}"];
const env = { WIKI_TOKEN: SECRET };

/** A host that serves its site only with the secret, and takes the site's action at /book. */
async function privateHost() {
  let dist = "";
  const server = await serve(({ method, url, headers }, response) => {
    if (method === "POST") return response.end("{}");
    if (headers.authorization !== `Bearer ${SECRET}`) return response.writeHead(401).end();
    const file = join(dist, url.endsWith("/") ? `${url}index.html` : url);
    return existsSync(file) ? response.end(readFileSync(file)) : response.writeHead(404).end();
  });
  ({ dist } = await built({ ...siteWithAction(`${server.url}/book`), "routes/pay.md": "# Payroll\n\nPaid monthly." }));
  return server;
}

test("a header goes to the --url before it, and to no other site", async () => {
  const wiki = await privateHost();
  const open = await host((await built({ "index.md": "# Rent\n\nDue monthly." })).dist);
  const flags = ["--url", open.url, "--url", wiki.url, ...HEADER, "--header", "X-Team:blue"];
  const { json, client, tools } = await connect(flags, { env: { WIKI_TOKEN: `${SECRET}\r\n` } });
  expect((await json("search", { query: "monthly" })).map(({ title }) => title)).toEqual(["Rent", "Payroll"]);
  for (const { headers } of wiki.requests)
    expect(headers).toMatchObject({ authorization: `Bearer ${SECRET}`, "x-team": "blue" });
  expect(JSON.stringify(open.requests.map(({ headers }) => headers))).not.toMatch(/s3cr3t|blue/);
  expect(JSON.stringify([client.getInstructions(), await tools(), await json("site_info")])).not.toContain("s3cr3t");
});

test("one address with two credentials is two sites, which share nothing", async () => {
  const { url } = await privateHost();
  const { json, error, tools } = await connect(["--url", url, ...HEADER, "--url", url], { env });
  const [signedIn, stranger] = (await tools())[0].inputSchema.properties.site.enum;
  expect(await json("list_pages", { site: signedIn })).toHaveLength(2);
  expect(await error("list_pages", { site: stranger })).toContain("401");
});

test("a header never goes to an action's endpoint, even on the site's own origin", async () => {
  const wiki = await privateHost();
  const location = { url: wiki.url, headers: { Authorization: `Bearer ${SECRET}` } };
  const site = openSite(location, { addressPolicy: { allows: (address) => address === "127.0.0.1" } });
  onTestFinished(() => site.close());
  expect(await site.callTool("book_table", BOOKING, { ask: async () => "yes" })).toMatchObject({ outcome: "sent" });
  const sent = wiki.requests.filter(({ method }) => method === "POST");
  expect(sent).toHaveLength(1);
  expect(JSON.stringify([sent[0].headers, sent[0].body])).not.toContain("s3cr3t");
});

test("a redirect to another origin does not take the header along", async () => {
  const other = await serve();
  const { url } = await serve(({ url }, response) => response.writeHead(302, { location: other.url + url }).end());
  const { code, stderr } = await foyer(["call", "list_pages", "--url", url, ...HEADER], { env });
  expect([code, other.requests]).toEqual([1, []]);
  expect(stderr).not.toContain("s3cr3t");
});

test("foyer call and foyer check read a private site, and a refusal does not show the header", async () => {
  const { url, requests } = await privateHost();
  expect((await foyer(["call", "read_page", "url=/pay/", "--url", url, ...HEADER], { env })).stdout).toContain("Paid");
  const { report } = JSON.parse((await foyer(["check", url, "--json", ...HEADER], { env })).stdout);
  expect(report).toMatchObject({ pages: 2, pages_checked: 2 });
  expect(requests.filter(({ headers }) => !headers.authorization)).toEqual([]);
  const refused = await foyer(["call", "list_pages", "--url", url, ...HEADER], { env: { WIKI_TOKEN: "old-s3cr3t" } });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("401") });
  expect(refused.stderr).not.toContain("s3cr3t");
});

test.each([
  [["Bearer s3cr3t"], "no colon"],
  [["Bearer s3cr3t: x"], "A header's name"],
  [["Authorization:", "Bearer", "s3cr3t"], "has no value"],
  [["Authorization:Bearer", "s3cr3t"], "no credential"],
  [["X-Key: s3cr3t\nX-Other: 1"], "line break"],
  [["X-Key: s3cr3t”"], "outside ASCII"],
  [["X-Key: s3cr3t${TWO_LINES}"], "Check TWO_LINES"],
  [["X-Key: s3cr3t${FOYER_TEST_UNSET}"], "FOYER_TEST_UNSET, which is empty or not set"],
  [["X-Key: s3cr3t${env:KEY}"], "does not begin a variable's name"],
  [["Host: s3cr3t"], "Foyer sets itself"],
  [["X-Key: s3cr3t", "--header", "x-key: s3cr3t"], "given twice"],
  [["X-Key: 1", "--dir", ".", "--header", "X-Key: s3cr3t"], "right after the --url"],
])("--header %j is a wrong call that does not show the value", async (args, cause) => {
  const { url, requests } = await serve();
  const result = await foyer(["call", "site_info", "--url", url, "--header", ...args], {
    env: { TWO_LINES: "s3cr3t\ns3cr3t" },
  });
  expect(result).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });
  expect(result.stderr).not.toContain("s3cr3t");
  expect(requests).toEqual([]);
});

test("the library refuses a header that cannot be sent", async () => {
  const { url } = await serve();
  expect(() => openSite({ url, headers: { "X-Key": "a\nb" } })).toThrow("X-Key holds a line break");
  expect(() => openSite({ url, headers: { "X-Key": undefined } })).toThrow("X-Key has no value");
});

describe("a private site with no agent files", () => {
  function privateWebsite() {
    const pages = {
      "/": webPage("Wiki", "<p>Welcome.</p>", ["pay"]),
      "/pay": webPage("Payroll", "<p>Paid monthly.</p>"),
    };
    return website((path) => (response, { headers }) => {
      if (headers.authorization !== `Bearer ${SECRET}`) return response.writeHead(401).end();
      return response.writeHead(pages[path] ? 200 : 404, { "content-type": "text/html" }).end(pages[path]);
    });
  }

  test("is crawled beside a public one, into a cache that no other credential reads", async () => {
    const wiki = await privateWebsite();
    const open = await website({ "/": webPage("Rent", "<p>Due monthly.</p>") });
    const cache = folder();
    const search = (flags, WIKI_TOKEN) =>
      foyer(["call", "search", "query=monthly", ...flags], { env: { WIKI_TOKEN, ...cacheEnv(cache) } });
    const { stdout } = await search(["--url", open.url, "--url", wiki.url, ...HEADER], SECRET);
    expect(
      JSON.parse(stdout)
        .map(({ title }) => title)
        .sort(),
    ).toEqual(["Payroll", "Rent"]);
    expect(open.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
    const saved = JSON.stringify(filesIn(cache));
    expect(saved).toContain("Paid monthly");
    expect(saved).not.toContain("s3cr3t");
    for (const flags of [[], HEADER])
      expect(await search(["--url", wiki.url, ...flags], "another")).toMatchObject({ code: 1, stdout: "" });
  });

  test("is saved by foyer index, without the header", async () => {
    const { url } = await privateWebsite();
    const out = join(folder(), "wiki");
    const { code, stderr } = await foyer(["index", url, "--out", out, ...HEADER], { env });
    expect(code, stderr).toBe(0);
    expect(stderr + JSON.stringify(filesIn(out))).not.toContain("s3cr3t");
    expect((await foyer(["call", "search", "query=monthly", "--dir", out])).stdout).toContain("Payroll");
  });
});

describe("foyer connect", () => {
  test.each(["generic", "codex"])("keeps a variable unexpanded for %s, set or not", async (client) => {
    const args = ["connect", "--client", client, "--url", "https://wiki.example.test/", ...HEADER];
    const result = await foyer(args, { env });
    expect(result.stdout).toContain('"Authorization: Bearer ${WIKI_TOKEN}"');
    expect(result.stderr).toContain("needs WIKI_TOKEN in its environment");
    expect(await foyer(args)).toEqual(result);
  });

  test("puts a variable in place of a literal value, and the config works once that is set", async () => {
    const { url } = await privateHost();
    const headers = ["--header", `Authorization: Bearer ${SECRET}`, "--header", "Cookie: a=s3cr3t; b=${B}"];
    const { stdout, stderr } = await foyer(["connect", "--url", url, ...headers]);
    expect(stdout + stderr).not.toContain("s3cr3t");
    const [authorization, cookie] = stderr.match(/(?<=Set )FOYER_\w+/g);
    const [launch] = Object.values(JSON.parse(stdout).mcpServers);
    const client = officialClient("v2 legacy");
    const env = { [authorization]: `Bearer ${SECRET}`, [cookie]: "a=1" };
    await client.connect(new StdioClientTransport({ ...launch, env }));
    onTestFinished(() => client.close());
    expect(await sessionOf(client).json("list_pages")).toHaveLength(2);
  });
});

describe("over HTTP", () => {
  test("--private needs the token for reading too", async () => {
    const flags = ["--root", folder({ "index.md": "# Home" }), "--private"];
    const { url } = await startOverHttp(flags, { FOYER_MCP_TOKEN: TOKEN });
    expect(await post(url, INITIALIZE)).toMatchObject({ status: 401, headers: { "www-authenticate": "Bearer" } });
    expect((await post(url, INITIALIZE, { authorization: "Bearer wrong" })).status).toBe(401);
    for (const kind of CLIENT_KINDS) {
      await expect(connectTo(url, { kind }), kind).rejects.toThrow();
      const { json } = await connectTo(url, { kind, headers: { authorization: `Bearer ${TOKEN}` } });
      expect(await json("list_pages"), kind).toHaveLength(1);
    }
  });

  test("--header implies --private, and the client's token does not reach the site", async () => {
    const wiki = await privateHost();
    const server = await startOverHttp(["--url", wiki.url, ...HEADER], { ...env, FOYER_MCP_TOKEN: TOKEN });
    expect((await post(server.url, INITIALIZE)).status).toBe(401);
    const { json } = await connectTo(server.url, { headers: { authorization: `Bearer ${TOKEN}` } });
    expect(await json("list_pages")).toHaveLength(2);
    expect(JSON.stringify(wiki.requests.map(({ headers }) => headers))).not.toContain(TOKEN);
    expect(server.output()).not.toContain("s3cr3t");
  });

  test("a private server does not start without a token", async () => {
    const { url } = await serve();
    const options = { env: { ...env, FOYER_MCP_TOKEN: "" } };
    for (const flags of [["--private"], HEADER]) {
      const result = await foyer(["mcp", "--http", "0", "--url", url, ...flags], options);
      expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("Set FOYER_MCP_TOKEN") });
    }
    await expect(serveMcp({ url, headers: { "X-Key": "1" } }, { port: 0, private: false })).rejects.toThrow("private");
  });
});
