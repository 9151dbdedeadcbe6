import { request as forward } from "node:http";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StreamableHTTPClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { browserTest, openPage } from "../support/browser.ts";
import { CLIENT_KINDS, officialClient } from "../support/clients.ts";
import { signedIn, visit } from "../support/console.ts";
import { inDatabase, newDatabase, onEachStore, startNode } from "../support/gateway.ts";
import { assistantAt, documentHost, listToolsAt } from "../support/oauth.ts";
import { serve } from "../support/servers.ts";

/** On SQLite, one node with no public address. On PostgreSQL, two behind a proxy that gives them requests in turn. */
async function deployment(store, env) {
  const database = await newDatabase(store);
  if (store === "sqlite") {
    const node = await startNode(database, { env });
    return { nodes: [node], url: node.url.replace("127.0.0.1", "localhost") };
  }
  const proxy = await serve(({ method, url, headers, bytes }, response) => {
    const node = nodes[proxy.requests.length % 2];
    forward(node.url + url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    )
      .on("error", () => response.destroy())
      .end(bytes);
  });
  const nodes = await Promise.all([1, 2].map(() => startNode(database, { env, flags: ["--public-url", proxy.url] })));
  return { nodes, url: proxy.url };
}

/** What an application gives an official client: somewhere to keep things, and a way to open the browser. */
function providerFor(name, redirectUrl, clientMetadataUrl) {
  const kept = {};
  const keeping = (key) => (value) => {
    kept[key] = value;
  };
  return {
    kept,
    redirectUrl,
    clientMetadataUrl,
    clientMetadata: { client_name: name, redirect_uris: [redirectUrl] },
    state: () => "a state & more",
    clientInformation: () => kept.client,
    saveClientInformation: keeping("client"),
    tokens: () => kept.tokens,
    saveTokens: keeping("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keeping("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keeping("discovery"),
    redirectToAuthorization: keeping("signInUrl"),
    invalidateCredentials: (what) => delete kept[what],
  };
}

onEachStore((store) => {
  browserTest(
    "each official client signs in by both kinds of registration, calls, refreshes and is cut off",
    { timeout: 240_000 },
    async () => {
      const documents = await documentHost();
      const { nodes, url } = await deployment(store, documents.env);
      const [gateway] = nodes;
      const person = await gateway.member("User", { kind: "human" });
      const callback = await serve((_request, response) => response.end("Connected"));
      const { page, errors } = await openPage();
      page.on("console", (message) => /Content Security Policy/.test(message.text()) && errors.push(message.text()));
      const press = (name) => page.getByRole("button", { name }).click();
      let isSignedIn = false;

      for (const kind of CLIENT_KINDS) {
        for (const way of ["dynamic", "document"]) {
          const name = `${kind} by ${way}`;
          const documentId =
            way === "document"
              ? documents.publish({ client_name: name, redirect_uris: ["http://127.0.0.1/callback"] })
              : undefined;
          const authProvider = providerFor(name, `${callback.url}/callback`, documentId);
          const { kept } = authProvider;
          const Transport = kind === "v1" ? TransportV1 : StreamableHTTPClientTransport;
          const isSearch = way === "document";
          const address = `${url}/mcp${isSearch ? "?tools=search" : ""}`;
          const newTransport = () => new Transport(new URL(address), { authProvider });

          const refused = newTransport();
          await expect(officialClient(kind).connect(refused), name).rejects.toThrow();
          expect(kept.signInUrl.searchParams.get("resource")).toBe(address);
          await page.goto(kept.signInUrl.href);
          if (!isSignedIn) {
            await page.getByLabel("API key").fill(person.key);
            await press("Sign in");
            isSignedIn = true;
          }
          await page.getByRole("heading", { name: `Connect ${name}?` }).waitFor();
          await page.getByLabel("text.sha256").check();
          await press("Connect");
          await page.waitForURL(`${callback.url}/callback?*`);
          const answer = new URL(page.url()).searchParams;
          expect([answer.get("state"), answer.get("iss")]).toEqual(["a state & more", url]);
          await refused.finishAuth(kind === "v1" ? answer.get("code") : answer);
          expect(kept.client.client_id).toEqual(documentId ?? expect.stringMatching(/^client_/));

          const client = officialClient(kind);
          await client.connect(newTransport());
          onTestFinished(() => client.close());
          const call = async (text) => {
            const direct = { name: "text_sha256", arguments: { text } };
            return (
              await client.callTool(
                isSearch ? { name: "foyer_call_tool", arguments: { name: direct.name, input: { text } } } : direct,
              )
            ).content[0].text;
          };
          expect((await client.listTools()).tools.map((tool) => tool.name)).toEqual([
            ...(isSearch ? ["foyer_find_tools", "foyer_call_tool"] : ["text_sha256"]),
            "foyer_job_result",
          ]);
          expect(await call("abc")).toContain("ba7816bf");

          const first = kept.tokens;
          await inDatabase(gateway.database, "update oauth_tokens set expires_at = 1 where kind = 'access'");
          expect(await call("")).toContain("e3b0c442");
          const { access_token, refresh_token } = kept.tokens;
          expect(refresh_token).not.toBe(first.refresh_token);
          for (const node of nodes) expect((await listToolsAt(node.url, access_token)).status).toBe(200);
          expect((await gateway.get("/v1/action-invocations")).items[0]).toMatchObject({
            actor_principal_id: person.id,
            client: { id: kept.client.client_id, name },
          });

          await page.goto(`${url}/console/assistants`);
          await page.getByRole("heading", { name }).waitFor();
          await press("Disconnect");
          await page.getByText("No assistants are connected").waitFor();
          for (const node of nodes) expect((await listToolsAt(node.url, access_token)).status).toBe(401);
          await expect(call("abc")).rejects.toThrow();
          expect(kept.tokens).toBeUndefined();
        }
      }

      const link = await gateway.post(`/v1/principals/${person.id}/sign-in-links`);
      await page.context().clearCookies();
      await page.goto(link.url);
      await press("Sign in");
      await page.getByRole("heading", { name: "Inbox" }).waitFor();
      expect(errors).toEqual([]);
    },
  );

  test("a code, a refresh token or a link that is used several times at once, on any nodes, works once", async () => {
    const { nodes, url } = await deployment(store);
    const person = await nodes[0].member("User", { kind: "human" });
    const assistant = assistantAt(url, await signedIn(url, person.key));
    const atOnce = async (use) => (await Promise.all([1, 2, 3, 4].map(use))).sort((a, b) => a.status - b.status);

    const connected = await assistant.connect();
    const code = await assistant.codeFor(connected.client_id);
    for (const use of [() => assistant.exchange(connected.client_id, code), () => assistant.refresh(connected)]) {
      const answers = await atOnce(use);
      expect(answers.map(({ status }) => status)).toEqual([200, 400, 400, 400]);
      expect((await listToolsAt(url, answers[0].body.access_token)).status).toBe(401);
    }

    const link = new URL((await nodes[0].post(`/v1/principals/${person.id}/sign-in-links`)).url);
    const entries = await atOnce(() => visit(url, "welcome", { form: link.searchParams }));
    expect(entries.map(({ status }) => status)).toEqual([303, 401, 401, 401]);
  });
});
