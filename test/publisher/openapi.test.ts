import { expect, test } from "vitest";
import { BASE, built, foyer } from "../support/command.ts";
import { html, indexed } from "../support/indexing.ts";

function api(summary = "Create a refund", more = {}) {
  const post = { summary, responses: { 201: { description: "Made" } }, ...more };
  return { openapi: "3.0.3", info: { title: "Payments", version: "1" }, paths: { "/refunds": { post } } };
}

function linking(...names) {
  return html(
    `<main><h1>Home</h1><p>Read ${names.map((name) => `<a href="${name}">this</a>`).join(" or ")} first.</p></main>`,
  );
}

const VERSION_3 = `
openapi: 3.1.0
info: { title: Pets, version: "2", description: "# Intro\\n\\nAbout pets." }
servers: [{ url: "https://api.example.test/v2" }]
security: [{ key: [] }]
paths:
  /pets/{id}:
    parameters: [{ $ref: "#/components/parameters/Id" }]
    put:
      summary: Replace a pet
      description: "Careful.\\n\\n\`\`\`\\nnever closed"
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/Pet" } } } }
      responses:
        200: { description: Saved, content: { application/json: { schema: { $ref: "#/components/schemas/Pet" } } } }
    delete: { deprecated: true, responses: { 204: { description: Gone } } }
components:
  securitySchemes: { key: { type: apiKey, in: header, name: X-Key } }
  parameters: { Id: { name: id, in: path, description: Which pet, schema: { type: integer, minimum: 1 } } }
  schemas:
    Pet:
      allOf:
        - { required: [name], properties: { name: { type: string, description: What it answers to } } }
        - properties:
            size: { type: [string, "null"], enum: [small, large] }
            litter: { type: array, items: { $ref: "#/components/schemas/Pet" } }
`;

const VERSION_2 = {
  swagger: "2.0",
  info: { title: "Pets" },
  host: "api.example.test",
  basePath: "/v1",
  paths: {
    "/pets": {
      post: {
        parameters: [
          { name: "dry", in: "query", type: "boolean", default: false },
          { name: "pet", in: "body", required: true, schema: { $ref: "#/definitions/Pet" } },
        ],
        responses: { 200: { description: "Saved", schema: { type: "array", items: { $ref: "#/definitions/Pet" } } } },
      },
      put: { parameters: [{ name: "photo", in: "formData", type: "file", required: true }], responses: {} },
    },
  },
  definitions: { Pet: { properties: { name: { type: "string" } } } },
};

test("a linked document has a section for each operation, with its parameters, body and responses", async () => {
  const { root, copy, report } = await indexed({
    "index.html": linking("v3.yaml", "v2.json", "package.json"),
    "v3.yaml": VERSION_3,
    "v2.json": VERSION_2,
    "package.json": { name: "pets", swagger: "2.0.1" },
    "unlinked.json": api(),
  });
  expect(report.losses).toEqual([]);
  expect(report.pages.map(({ url }) => url)).toEqual(["/", "/v2.json", "/v3.yaml"]);
  expect(copy("v3.yaml.md").match(/^#.*/gm)).toEqual([
    "# Pets",
    "## PUT /pets/{id}: Replace a pet",
    "## DELETE /pets/{id}",
    "## Schemas",
    "### Pet {#schema-pet}",
  ]);
  const { stdout } = await foyer(["call", "read_page", "url=/v3.yaml", "section=Replace a pet", "--dir", root]);
  for (const part of [
    "- Authentication: `key`",
    "- `id` (integer, in path, required, minimum `1`): Which pet",
    "**Request body** (required)",
    "- `name` (string, required): What it answers to",
    "- `size` (string or null, one of `small` `large`)",
    "- `litter` (array of [Pet](#schema-pet))",
    "**Response 200**: Saved",
  ]) {
    expect(stdout).toContain(part);
  }
  expect(stdout).not.toContain("Gone");
  for (const part of [
    "- `https://api.example.test/v1`",
    "- `dry` (boolean, in query, default `false`)",
    "**Request body** (required)\n\n`application/json`: [Pet](#schema-pet)\n\n- `name` (string)",
    "**Response 200**: Saved\n\n`application/json`: array of [Pet](#schema-pet)",
    "`application/x-www-form-urlencoded`: object\n\n- `photo` (file, required)",
  ]) {
    expect(copy("v2.json.md")).toContain(part);
  }
});

test("references are followed within the site only, and the others are a loss", async () => {
  const properties = {
    near: { $ref: "parts/money.yaml#/Money" },
    host: { $ref: "https://elsewhere.example.test/kettle/secret.json" },
    above: { $ref: "../../secret.json" },
    dotted: { $ref: "../.private/secret.json" },
    loop: { $ref: "#/paths/~1refunds/post/x-loop" },
  };
  const secret = { description: "Payroll" };
  const { copy, report } = await indexed(
    {
      "index.html": linking("api/openapi.json", "bad.json"),
      "api/openapi.json": api("Refund", {
        requestBody: { content: { "application/json": { schema: { properties } } } },
        "x-loop": properties.loop,
      }),
      "api/parts/money.yaml": "Money: { properties: { currency: { $ref: currency.json } } }",
      "api/parts/currency.json": { type: "string", description: "An ISO code" },
      "secret.json": secret,
      ".private/secret.json": secret,
      "bad.json": '{ "openapi": "3.0.0", ',
    },
    "--url",
    BASE,
  );
  expect(copy("api/openapi.json.md")).toContain("An ISO code");
  expect(copy("api/openapi.json.md")).not.toContain("Payroll");
  expect(report.losses).toEqual([
    {
      file: "api/openapi.json",
      reason: expect.stringMatching(/not followed: .*elsewhere.*\.\.\/\.\.\/secret.*\.private/),
    },
    { file: "bad.json", reason: expect.stringContaining("not valid JSON") },
  ]);
});

const SWAGGER_UI = '<div id="swagger-ui"></div><script src="swagger-ui-bundle.js"></script>';

test("each viewer's document becomes a page, and the viewer is no loss", async () => {
  const viewers = {
    redoc: '<redoc spec-url="redoc.json"></redoc><script src="redoc.standalone.js"></script>',
    rapidoc: '<rapi-doc spec-url="/docs/rapidoc.json"></rapi-doc>',
    stoplight: '<elements-api apiDescriptionUrl="./stoplight.json" router="hash"></elements-api>',
    scalar: '<script id="api-reference" data-url="scalar.json"></script>',
    created: `<div id="app"></div><script>Scalar.createApiReference('#app', { url: 'created.json' })</script>`,
    started: `<div id="r"></div><script>Redoc.init("started.json", {}, document.getElementById("r"))</script>`,
    swagger: `${SWAGGER_UI}<script src="start.js"></script>`,
    listed: `${SWAGGER_UI}<script>SwaggerUIBundle({urls:[{url:location.origin+"/docs/listed.json",name:"A"}],dom_id:"#swagger-ui"})</script>`,
  };
  const sources = {
    "docs/old.json": api("Old"),
    "docs/start.js": `const url = "swagger.json";
window.onload = () => {
  window.ui = SwaggerUIBundle({
    // url: "old.json",
    url, dom_id: '#swagger-ui', presets: [SwaggerUIBundle.presets.apis],
  });
};`,
  };
  for (const [name, markup] of Object.entries(viewers)) {
    sources[`docs/${name}.html`] = html(markup);
    sources[`docs/${name}.json`] = api(`Refund by ${name}`);
  }
  const { copy, report } = await indexed(sources);
  expect(report.losses).toEqual([]);
  expect(copy("docs/old.json.md")).toBeUndefined();
  for (const name of Object.keys(viewers)) {
    expect(copy(`docs/${name}.json.md`)).toContain(`## POST /refunds: Refund by ${name}`);
    expect(copy(`docs/${name}.html.md`)).toContain(`[Payments](/docs/${name}.json)`);
  }
});

test("a document inside a page is part of that page's copy", async () => {
  const literal = `{openapi:'3.0.0',info:{title:'Payments'},paths:{'/refunds':{post:{summary:'Create a refund',}}}}`;
  const pages = {
    "a.html": html(
      `${SWAGGER_UI}<script>var spec = ${literal}; SwaggerUIBundle({ spec: spec, dom_id: "#swagger-ui" })</script>`,
    ),
    "b.html": html(`<script id="api-reference" type="application/json">${JSON.stringify(api())}</script>`),
    "c.html": html(
      `<elements-api id="e"></elements-api><script>document.getElementById("e").apiDescriptionDocument = ${literal}</script>`,
    ),
  };
  const { copy, report } = await indexed(pages);
  expect(report.losses).toEqual([]);
  for (const name of Object.keys(pages)) expect(copy(`${name}.md`)).toContain("## POST /refunds: Create a refund");
});

test("a viewer whose document cannot be had is a loss, and a hidden viewer publishes nothing", async () => {
  const withText = (markup) => html(`<h1>Our API</h1><p>It is small.</p>${markup}`);
  const { report } = await indexed({
    "a.html": withText('<redoc spec-url="https://elsewhere.example.test/openapi.json"></redoc>'),
    "b.html": withText('<redoc spec-url="missing.json"></redoc>'),
    "c.html": html('<p>Soon.</p><redoc hidden spec-url="openapi.json"></redoc>'),
    "d.html": html('<redoc spec-url="openapi.json"></redoc>', '<meta name="robots" content="noindex">'),
    "openapi.json": api(),
  });
  expect(report.pages.map(({ url }) => url)).toEqual(["/a.html", "/b.html", "/c.html"]);
  expect(report.losses).toEqual([
    { file: "a.html", reason: expect.stringContaining("outside the site") },
    { file: "b.html", reason: expect.stringContaining("no such file") },
  ]);
});

test("foyer build reads linked and embedded documents, in public/ and beside a page", async () => {
  const project = await built({
    "mira.config.json": { site: { url: BASE } },
    "routes/index.mira": '<h1>API</h1><elements-api apiDescriptionUrl="/openapi.json"></elements-api>',
    "public/openapi.json": api(),
  });
  expect(project.files["openapi.json.md"]).toContain("## POST /refunds");
  expect(project.files["index.md"]).toContain("[Payments](/kettle/openapi.json)");

  const { files, report } = await built({
    "api/README.md": '# API\n\nSee [version 3](v3.yaml).\n\n<redoc spec-url="v2.json"></redoc>',
    "api/v3.yaml": VERSION_3,
    "api/v2.json": VERSION_2,
  });
  const copyOf = (file) => files[`${report.pages.find(({ source }) => source === file).url.slice(1)}.md`];
  expect(copyOf("api/v3.yaml")).toContain("## PUT /pets/{id}");
  expect(copyOf("api/v2.json")).toContain("## POST /pets");
});
