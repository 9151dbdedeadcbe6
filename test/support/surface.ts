// The product's public surface, as lines of `owner: name name!`. A `!` marks what a caller must give.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createProgram } from "../../src/cli/program.ts";
import { connect } from "./clients.ts";
import { folder, REPOSITORY } from "./command.ts";
import { gatewayOn } from "./gateway.ts";
import { connectTo } from "./http.ts";
import { siteWithAction } from "./sites.ts";

const read = (path) => readFileSync(join(REPOSITORY, path), "utf8");
const marked = (name, isRequired) => (isRequired ? `${name}!` : name);
const line = (owner, names) => `${owner}: ${[...new Set(names)].join(" ")}`.trimEnd();

/** A schema's fields and choices at every depth. References are followed, so a part may be given a name later. */
function schemaLines(owner, schema, { isInput, document, seen = [] }) {
  const variantsOf = (part) => {
    if (!part || seen.includes(part)) return [];
    const target = part.$ref
      ?.split("/")
      .slice(1)
      .reduce((parent, key) => parent?.[key], document);
    return [part, ...[target, part.anyOf, part.oneOf, part.allOf].flat().flatMap(variantsOf)];
  };
  const variants = variantsOf(schema);
  const objects = variants.filter((variant) => variant.properties);
  const fields = [...new Set(objects.flatMap(({ properties }) => Object.keys(properties)))];
  const names = [
    ...fields.map((name) => marked(name, isInput && objects.every(({ required }) => required?.includes(name)))),
    ...variants.flatMap((variant) => variant.enum ?? []).map((choice) => `=${encodeURI(choice)}`),
  ];
  const inner = (suffix, pick) =>
    schemaLines(owner + suffix, { anyOf: variants.map(pick) }, { isInput, document, seen: [...seen, ...variants] });
  return [
    ...(names.length > 0 ? [line(owner, names)] : []),
    ...fields.flatMap((name) => inner(`.${name}`, ({ properties }) => properties?.[name])),
    ...(variants.some(({ items }) => items) ? inner("[]", ({ items }) => items) : []),
  ];
}

async function routeLines() {
  const document = await (await gatewayOn("sqlite")).get("/openapi.json");
  const bodyLines = (owner, body, isInput) =>
    schemaLines(
      owner,
      { anyOf: Object.values(body?.content ?? {}).map(({ schema }) => schema) },
      { isInput, document },
    );
  return Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, { operationId = "", parameters = [], requestBody, responses }]) => {
      const route = `${method.toUpperCase()} ${path}`;
      const given = parameters.map((parameter) => marked(`${parameter.in}.${parameter.name}`, parameter.required));
      const body = requestBody ? [marked("body", requestBody.required)] : [];
      const successes = Object.keys(responses).filter((status) => status.startsWith("2"));
      return [
        line(route, [operationId, ...given, ...body, ...Object.keys(responses)].filter(Boolean)),
        ...parameters.flatMap(({ name, schema }) =>
          schemaLines(`${route} ${name}`, schema, { isInput: true, document }),
        ),
        ...bodyLines(`${route} body`, requestBody, true),
        ...successes.flatMap((status) => bodyLines(`${route} ${status}`, responses[status], false)),
        ...(path === "/v1/actions" ? bodyLines(`${route} error`, responses.default, false) : []),
      ];
    }),
  );
}

function commandLines(command = createProgram(), owner = "foyer") {
  const flags = command.options.flatMap(({ long, short, mandatory, argChoices = [] }) => [
    marked(long, mandatory),
    ...(short ? [short] : []),
    ...argChoices.map((choice) => `${long}=${choice}`),
  ]);
  const positions = command.registeredArguments.map((argument, index) =>
    marked(`${index + 1}.${argument.name()}${argument.variadic ? "..." : ""}`, argument.required),
  );
  return [
    line(owner, [...positions, ...flags]),
    ...command.commands.flatMap((child) => commandLines(child, `${owner} ${child.name()}`)),
  ];
}

/** An object's members, with those that it inherits and those of each group such as `client.actions`. */
function membersOf(object) {
  if (!object || object === Object.prototype || object === Error.prototype) return [];
  const own = Object.entries(Object.getOwnPropertyDescriptors(object)).flatMap(([name, { value }]) => {
    const group = value && typeof value === "object" ? membersOf(value) : [];
    return name === "constructor" ? [] : [name, ...group.map((member) => `${name}.${member}`)];
  });
  return [...own, ...membersOf(Object.getPrototypeOf(object))];
}

function typeNamesIn(declarations) {
  const listed = [...declarations.matchAll(/^export (?:type )?\{(.*?)\}/gms)].flatMap(([, list]) => list.split(","));
  const declared = declarations.match(/^export (?:declare )?(?:interface|type|class|function|const) \w+/gm) ?? [];
  return [...listed, ...declared].flatMap((words) => words.match(/\w+(?=\s*$)/) ?? []);
}

async function exportLines() {
  const { bin, exports } = JSON.parse(read("package.json"));
  const lines = [line("package", [...Object.keys(bin), ...Object.keys(exports)])];
  for (const [path, entry] of Object.entries(exports).filter(([, { types }]) => types)) {
    const name = `foyerkit${path.slice(1)}`;
    const module = await import(join(REPOSITORY, entry.default));
    lines.push(line(name, Object.keys(module)), line(`${name} types`, typeNamesIn(read(entry.types))));
    const instances = {
      Client: () => new module.Client({ url: "http://127.0.0.1", apiKey: "key" }),
      openSite: () => module.openSite({ dir: folder() }),
    };
    for (const [key, value] of Object.entries(module)) {
      const members = membersOf(instances[key]?.() ?? value.prototype);
      if (members.length > 0) lines.push(line(`${name} ${key}`, members));
    }
  }
  return lines;
}

async function toolLines() {
  const gateway = await gatewayOn("sqlite");
  const servers = {
    site: await connect(["--root", folder(siteWithAction("https://api.example.test/b"))]),
    gateway: await connectTo(`${gateway.url}/mcp`, { headers: { authorization: `Bearer ${gateway.key}` } }),
  };
  const lines = [];
  for (const [server, { tools }] of Object.entries(servers)) {
    for (const { name, inputSchema } of await tools()) {
      const owner = `${server} ${name}`;
      const fields = schemaLines(owner, inputSchema, { isInput: true, document: inputSchema });
      lines.push(...(fields.length > 0 ? fields : [line(owner, [])]));
    }
  }
  return lines;
}

export const SURFACES = { routes: routeLines, commands: commandLines, exports: exportLines, tools: toolLines };

function parse(lines) {
  const parts = lines.filter(Boolean).map((text) => text.split(/:(?: |$)/));
  return new Map(parts.map(([owner, names]) => [owner, names.split(" ").filter(Boolean)]));
}

/** What a program written against `released` can no longer rely on. */
export function breaksBetween(released, current) {
  const now = parse(current);
  const bare = (name) => name.replace(/!$/, "");
  return [...parse(released)].flatMap(([owner, promised]) => {
    const names = now.get(owner);
    if (!names) return [`${owner} is gone`];
    const removed = promised.map(bare).filter((name) => !names.map(bare).includes(name));
    const demanded = names.filter((name) => name.endsWith("!") && !promised.includes(name));
    return [
      ...removed.map((name) => `${owner} lost ${name}`),
      ...demanded.map((name) => `${owner} now needs ${bare(name)}`),
    ];
  });
}
