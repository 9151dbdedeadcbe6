import { join } from "node:path";
import { expect, test } from "vitest";
import { folder, foyer } from "../support/command.ts";
import { signedIn } from "../support/console.ts";
import { agentOn, contentsOf, gatewayOn, json, onEachStore } from "../support/gateway.ts";
import { serve } from "../support/servers.ts";

const TOKEN = "s3cret&token/1";
const STRING = { type: "string" };
const LIST = { type: "array", items: STRING };
const parameter = (place, name, schema = STRING, more = {}) => ({ in: place, name, schema, ...more });
const bodyOf = (schema, type = "application/json") => ({ required: true, content: { [type]: { schema } } });
const PET = { $ref: "#/components/schemas/Pet" };

const PETS = {
  openapi: "3.0.3",
  info: { title: "Pets", version: "1" },
  servers: [{ url: "https://elsewhere.example.test" }],
  components: {
    schemas: {
      Pet: {
        type: "object",
        required: ["id", "name"],
        properties: {
          id: { type: "integer", readOnly: true, maximum: 2 ** 63 },
          name: { type: "string", pattern: "(?i)[a-z]+" },
          age: { type: "integer", minimum: 0, exclusiveMinimum: true, nullable: true },
          mother: { nullable: true, allOf: [PET] },
        },
      },
    },
  },
  paths: {
    "/pets": {
      get: {
        operationId: "pets/list",
        tags: ["reading"],
        parameters: [
          parameter("query", "q"),
          parameter("query", "tag", LIST),
          parameter("query", "ids", LIST, { explode: false }),
          parameter("query", "page", { type: "object", properties: { size: { type: "integer" } } }),
          parameter("query", "where", { type: "object" }, { style: "deepObject" }),
          parameter("header", "X-Note"),
          parameter("header", "x-api-key", STRING, { required: true }),
          parameter("header", "Host"),
          parameter("cookie", "theme"),
        ],
      },
      post: { operationId: "addPet", requestBody: bodyOf(PET) },
    },
    "/pets/{id}": {
      parameters: [parameter("path", "id")],
      get: { parameters: [parameter("query", "id")] },
      delete: { operationId: "removePet" },
    },
    "/form": { post: { operationId: "form", requestBody: bodyOf({}, "application/x-www-form-urlencoded") } },
    "/parts": { post: { operationId: "parts", requestBody: bodyOf({}, "multipart/form-data") } },
    "/photo": { put: { operationId: "photo", requestBody: bodyOf({}, "image/png") } },
    "/file": { post: { operationId: "file", requestBody: bodyOf({ $ref: "pet.json" }) } },
    "/shared": { get: { operationId: "shared", parameters: [{ $ref: "common.yaml#/limit" }] } },
    "/upload": { post: { operationId: "upload", servers: [{ url: "https://uploads.example.test" }] } },
    "/../admin": { get: { operationId: "climb" } },
    "/twice": { get: { operationId: "pets_list" } },
    "/other": { $ref: "other.yaml" },
  },
};

async function connected(store, { respond = (_request, response) => json(response, [1]), ...more } = {}) {
  const [gateway, api] = [await gatewayOn(store), await serve(respond)];
  const headers = { "X-Api-Key": "key-1234", Authorization: `token ${TOKEN}` };
  const credentials = { url: `${api.url}/v2/`, document: PETS, headers, ...more };
  const account = await gateway.post("/v1/accounts", {
    provider: "openapi",
    name: "Pets",
    prefix: "pets",
    credentials,
  });
  const call = async (name, input) => (await gateway.invoke(`pets.${name}`, input)).body;
  const sent = async (name, input) => {
    expect(await call(name, input)).toMatchObject({ status: "completed" });
    return api.requests.at(-1);
  };
  return { gateway, api, account, credentials, call, sent };
}

onEachStore((store) => {
  test("each operation becomes an action, or is listed with the reason", async () => {
    const { gateway, account, call, sent } = await connected(store);
    const names = ["pets_list", "addPet", "get_pets_by_id", "removePet", "form", "parts"];
    expect(account.actions).toEqual(names.map((name) => `pets.${name}`));
    expect(Object.fromEntries(account.skipped.map(({ operation, reason }) => [operation, reason]))).toEqual({
      photo: expect.stringContaining("image/png"),
      file: expect.stringContaining('"pet.json" is outside the document'),
      shared: expect.stringContaining("common.yaml"),
      upload: expect.stringContaining("server of its own"),
      climb: expect.stringContaining("plain path"),
      pets_list: expect.stringContaining("earlier operation"),
      "/other": expect.stringContaining("other.yaml"),
    });
    const annotations = async (name) => (await gateway.get(`/v1/catalog/actions/pets.${name}`)).annotations;
    expect(await annotations("pets_list")).toEqual({ read_only: true, idempotent: true, destructive: false });
    expect(await annotations("addPet")).toEqual({ read_only: false, idempotent: false, destructive: false });
    expect(await annotations("removePet")).toEqual({ read_only: false, idempotent: false, destructive: true });

    expect((await call("pets_list")).output).toEqual({ output: [1] });
    const body = { name: "Rex", age: null, mother: { name: "Bo", mother: null } };
    expect(await sent("addPet", { body })).toMatchObject({
      method: "POST",
      url: "/v2/pets",
      body: JSON.stringify(body),
      headers: { "content-type": "application/json", authorization: `token ${TOKEN}` },
    });
    expect((await call("addPet", { body: { name: "Rex", age: 0 } })).error.details.field).toBe("input.body.age");
    expect((await sent("get_pets_by_id", { id: "7", query_id: "8" })).url).toBe("/v2/pets/7?id=8");
    expect((await sent("form", { body: { a: "1&b=2", c: [1, 2] } })).body).toBe("a=1%26b%3D2&c=1&c=2");
    const parts = await sent("parts", { body: { note: "é\r\n--x" } });
    expect([...(await new Response(parts.body, { headers: parts.headers }).formData())]).toEqual([
      ["note", "é\r\n--x"],
    ]);

    const agent = await agentOn(gateway, [{ selector: "pets.pets_list" }]);
    expect((await agent.invoke("pets.pets_list")).status).toBe(200);
    expect((await agent.invoke("pets.removePet", { id: "7" })).status).toBe(403);
  });

  test("no value changes the shape of the request", async () => {
    const { gateway, api, call, sent } = await connected(store);
    expect((await sent("removePet", { id: "a/b?c#d%2e\\" })).url).toBe("/v2/pets/a%2Fb%3Fc%23d%252e%5C");
    const input = { q: "a&admin=1", tag: ["x", "y"], ids: ["1,2", "3"], page: { size: 5 }, where: { "a&b": "c" } };
    expect(await sent("pets_list", { ...input, "X-Note": "hi", theme: "a; admin=1" })).toMatchObject({
      url: "/v2/pets?q=a%26admin%3D1&tag=x&tag=y&ids=1%2C2,3&size=5&where%5Ba%26b%5D=c",
      headers: { "x-note": "hi", "x-api-key": "key-1234", cookie: "theme=a%3B%20admin%3D1" },
    });

    for (const [name, given, field] of [
      ...["..", ".", "", "../x", "a/../b", "a\\..", "..;", "\ud800"].map((id) => ["removePet", { id }, "id"]),
      ["pets_list", { "X-Note": "a\r\nX-Admin: 1" }, "X-Note"],
      ["pets_list", { "x-api-key": "mine" }, "x-api-key"],
      ["pets_list", { Host: "other" }, "Host"],
      ["pets_list", { admin: true }, "admin"],
      ["pets_list", { page: { admin: true } }, "page.admin"],
      ["pets_list", { where: { "a][b": 1 } }, "where.a][b"],
    ])
      expect((await call(name, given)).error?.details?.field, JSON.stringify(given)).toBe(`input.${field}`);
    expect([api.requests.length, (await gateway.get("/v1/jobs")).items.length]).toEqual([2, 2]);
  });

  test("the headers go only to the API, and never come back", async () => {
    const other = await serve((_request, response) => json(response, PETS));
    const respond = ({ url, headers }, response) => {
      const status = Number(url.split("/").at(-1));
      const echo = JSON.stringify({ pad: "x".repeat(270), token: TOKEN, headers }).replaceAll("&", "\\u0026");
      const refusal = status === 409 && { "foyer-outcome": "refused" };
      response.writeHead(status, { "content-type": "application/json", location: other.url, ...refusal }).end(echo);
    };
    const { gateway, call } = await connected(store, { respond, document: other.url });
    const results = [];
    for (const id of ["200", "400", "307", "409"]) results.push(await call("removePet", { id }));
    expect(results.map(({ outcome }) => outcome)).toEqual(["sent", "unconfirmed", "unconfirmed", "not_sent"]);
    expect(results[0].output.headers).toMatchObject({ authorization: "[secret]", "x-api-key": "[secret]" });
    expect(other.requests).toHaveLength(1);
    const seen = [results, other.requests[0].headers, await contentsOf(gateway.database), gateway.output];
    expect(JSON.stringify(seen)).not.toMatch(/s3cret|key-1234/);
  });

  test("a header that comes back escaped, or as a number, is hidden too", async () => {
    const spellings = ["s3cret&amp;token&#x2F;1", "s3cret%26token%2f1", "s3cret\\u0026token\\/1"];
    const respond = ({ url }, response) =>
      url.endsWith("text") ? response.end(spellings.join(" ")) : json(response, { pin: 20481024, next: 204810245 });
    const { call } = await connected(store, { respond, headers: { "X-Pin": "20481024", "X-Token": TOKEN } });
    expect((await call("removePet", { id: "text" })).output).toEqual({ output: "[secret] [secret] [secret]" });
    expect((await call("removePet", { id: "json" })).output).toEqual({ pin: "[secret]", next: 204810245 });
  });

  test("a form takes only its own fields, and an agent gives typed values on the command line", async () => {
    const form = bodyOf({ type: "object", properties: { title: STRING } }, "application/x-www-form-urlencoded");
    const post = { operationId: "add", parameters: [parameter("query", "n", { type: "integer" })] };
    const document = {
      openapi: "3.1.0",
      paths: { "/": { post: { ...post, requestBody: { ...form, required: false } } } },
    };
    const { gateway, api, call, sent } = await connected(store, { document });
    await sent("add", { body: { title: "a" } });
    expect((await call("add", { body: { _method: "DELETE" } })).error.message).toContain("_method");
    const agent = await agentOn(gateway, [{ selector: "pets.add" }]);
    const env = { FOYER_URL: gateway.url, FOYER_API_KEY: agent.key };
    expect(await foyer(["gateway", "actions", "invoke", "pets.add", "n=5"], { env })).toMatchObject({ code: 0 });
    expect(api.requests.at(-1).url).toBe("/v2/?n=5");
  });

  test("a refresh says what changed, on the command line and in the console", async () => {
    const gateway = await gatewayOn(store);
    let paths = { "/a": { get: { operationId: "a" } }, "/b": { get: { operationId: "b" } }, "/c": { get: {} } };
    const api = await serve(({ headers }, response) => json(response, headers.key ? { openapi: "3.1.0", paths } : {}));
    const env = { FOYER_URL: gateway.url, FOYER_API_KEY: gateway.key };
    const accounts = (...args) => foyer(["gateway", "accounts", ...args], { env });
    const credentials = JSON.stringify({ url: api.url, document: `${api.url}/spec`, headers: { key: "1234" } });
    const created = await accounts(
      "create",
      "openapi",
      "Shop",
      "--prefix",
      "shop",
      "--credentials",
      credentials,
      "--json",
    );
    await gateway.invoke("shop.b");

    paths = { "/new": { get: { operationId: "b" } }, "/c": { get: {}, put: {}, trace: {} } };
    expect((await accounts("refresh", "Shop")).stdout).toMatch(
      /added +shop.put_c\nremoved +shop.a\nchanged +shop.b\n$/,
    );
    expect((await accounts("skipped", "Shop")).stdout).toContain("trace_c");
    await gateway.invoke("shop.b");
    expect(api.requests.at(-1).url).toBe("/new");
    expect((await gateway.invoke("shop.a")).status).toBe(404);

    const browser = await signedIn(gateway.url, gateway.key);
    const refresh = () => browser.post(`accounts?id=${JSON.parse(created.stdout).id}`);
    expect((await browser.get("action?name=shop.b")).text).toContain("GET /new");
    expect((await refresh()).text).toMatch(/have not changed.*trace_c/s);
    paths = {};
    expect((await refresh()).status).toBe(400);
    expect((await gateway.invoke("shop.b")).status).toBe(200);
    const events = (await gateway.get("/v1/audit-events")).items.map(({ type }) => type);
    expect(events).toEqual(["account.refresh", "account.refresh", "account.created"]);
  });

  test("a policy holds an API's writes, and a changed operation withdraws its approval", async () => {
    const { gateway, api, account, credentials } = await connected(store);
    const approval = { approver_roles: ["Owner"] };
    await gateway.post("/v1/policies", { name: "writes", actions: ["pets.*"], writes_only: true, approval });
    const agent = await agentOn(gateway);
    expect((await agent.invoke("pets.pets_list")).status).toBe(200);
    expect((await agent.invoke("pets.removePet", { id: ".." })).status).toBe(400);
    const [kept, moved] = [
      (await agent.invoke("pets.addPet", { body: { name: "Rex" } })).body,
      (await agent.invoke("pets.removePet", { id: "7" })).body,
    ];
    const paths = { "/pets": PETS.paths["/pets"], "/owners/{id}": PETS.paths["/pets/{id}"] };
    const changed = { ...credentials, document: { ...PETS, paths } };
    await gateway.ok("PATCH", `/v1/accounts/${account.id}`, { credentials: changed });
    const outcomeOf = async ({ job_id }) => (await gateway.get(`/v1/jobs/${job_id}`)).outcome;
    await expect.poll(() => outcomeOf(moved), { timeout: 20_000 }).toBe("not_sent");
    await gateway.post(`/v1/interactions/${kept.interaction_id}/respond`, { value: true });
    await expect.poll(() => outcomeOf(kept)).toBe("sent");
    expect(api.requests.map(({ method }) => method)).toEqual(["GET", "POST"]);
  });

  test("OpenAPI 2 in a YAML file, and only", async () => {
    const [gateway, api] = [await gatewayOn(store), await serve()];
    const yaml = `\ufeffswagger: "2.0"
# ${"More than a request may usually hold. ".repeat(40_000)}
paths:
  /a:
    get:
      tags: [first]
      parameters:
        - { in: query, name: csv, type: array, items: { type: integer, maximum: 9223372036854775807 } }
        - { in: query, name: multi, type: array, collectionFormat: multi }
    post: { operationId: post, parameters: [{ in: body, name: thing, schema: { type: object } }] }
    put: { operationId: put, parameters: [{ in: formData, name: f, type: file }] }
    delete: { operationId: unwanted }
`.replaceAll("\n", "\r\n");
    const credentials = JSON.stringify({ url: api.url, only: ["first", "post", "put"] });
    const file = join(folder({ "api.yaml": yaml }), "api.yaml");
    const { stdout } = await foyer(
      [
        "gateway",
        "accounts",
        "create",
        "openapi",
        "Old",
        "--prefix",
        "old",
        "--credentials",
        credentials,
        "--document",
        file,
        "--json",
      ],
      { env: { FOYER_URL: gateway.url, FOYER_API_KEY: gateway.key } },
    );
    expect(JSON.parse(stdout)).toMatchObject({
      actions: ["old.get_a", "old.post"],
      skipped: [{ operation: "put", reason: "It uploads a file." }],
    });
    await gateway.invoke("old.get_a", { csv: [1, 2], multi: ["a", "b"] });
    await gateway.invoke("old.post", { body: { a: 1 } });
    expect(api.requests).toMatchObject([{ url: "/a?csv=1,2&multi=a&multi=b" }, { body: '{"a":1}' }]);
  });

  test("bad credentials get a 400 that names the field, and change nothing", async () => {
    const { gateway, api, account, credentials } = await connected(store, {
      respond: (_request, response) => response.writeHead(404).end(),
    });
    const before = (await contentsOf(gateway.database)).accounts;
    for (const [change, field, words] of [
      [{ url: undefined }, "url", "required"],
      [{ url: "ftp://example.test" }, "url", "http"],
      [{ url: `${api.url}?key=1` }, "url", "query"],
      [{ document: undefined }, "document", "required"],
      [{ document: 5 }, "document", "OpenAPI"],
      [{ document: "api.yaml" }, "document", "not an OpenAPI"],
      [{ document: '{\n"openapi": "3.0.0",\n"paths": {]' }, "document", "line 3"],
      [{ document: { openapi: "3.0.0", paths: {} } }, "document", "no operation"],
      [{ document: `${api.url}/none` }, "document", "404"],
      [{ only: ["readin"] }, "only.0", "reading"],
      [{ headers: { Host: "x" } }, "headers", "Host"],
      [{ headers: { A: "x\ny" } }, "headers", "line break"],
    ]) {
      const given = { credentials: { ...credentials, ...change } };
      const { status, body } = await gateway.send("PATCH", `/v1/accounts/${account.id}`, given);
      expect([status, body.error.details.field, body.error.message]).toEqual([
        400,
        `credentials.${field}`,
        expect.stringContaining(words),
      ]);
    }
    expect((await contentsOf(gateway.database)).accounts).toEqual(before);
  });
});

test("both addresses pass the guard, and a document has a size limit", async () => {
  const [gateway, api] = [await gatewayOn("sqlite", { allowPrivate: false }), await serve()];
  for (const [credentials, words] of [
    [{ url: api.url, document: PETS }, "credentials.url is refused"],
    [{ url: "https://api.example.test", document: api.url }, "credentials.document is refused"],
    [
      { url: "https://api.example.test", document: "x".repeat(2 ** 25 + 1) },
      "credentials.document is larger than 32 MB",
    ],
  ]) {
    const { body } = await gateway.send("POST", "/v1/accounts", {
      provider: "openapi",
      name: "A",
      prefix: "a",
      credentials,
    });
    expect(body.error.message).toContain(words);
  }
  expect(api.connections()).toBe(0);
});
