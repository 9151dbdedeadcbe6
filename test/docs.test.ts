import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { createProgram } from "../src/cli/program.ts";
import { connect } from "./support/clients.ts";
import { folder, REPOSITORY } from "./support/command.ts";

const PAGES = [
  "README.md",
  "SECURITY.md",
  ...readdirSync(join(REPOSITORY, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];
const read = (path) => readFileSync(join(REPOSITORY, path), "utf8");
const tokensOf = (path) => new MarkdownIt().parse(read(path), {});

function idsIn(path) {
  const headings = tokensOf(path).filter((_token, at, all) => all[at - 1]?.type === "heading_open");
  return headings.map(({ content }) =>
    content
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function leavesOf(command) {
  return command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command];
}

test("every link in the manual leads somewhere, and the README lists every page", () => {
  const broken = PAGES.flatMap((page) =>
    tokensOf(page)
      .flatMap(({ children }) => children ?? [])
      .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
      .filter((href) => {
        const [file, id] = href.split("#");
        const target = file ? join(dirname(page), file) : page;
        return !/^https?:/.test(href) && !(existsSync(join(REPOSITORY, target)) && (!id || idsIn(target).includes(id)));
      })
      .map((href) => `${page}: ${href}`),
  );
  expect(broken).toEqual([]);
  expect(PAGES.slice(1).filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});

test("the command reference is what --help says", async () => {
  const sections = createProgram().commands.map((command) => {
    const helps = leavesOf(command).map((leaf) =>
      leaf.configureHelp({ helpWidth: 110 }).helpOption(false).helpInformation().replace(/\n\n+/g, "\n").trimEnd(),
    );
    return `## foyer ${command.name()}\n\n\`\`\`text\n${helps.join("\n\n")}\n\`\`\`\n`;
  });
  const opening =
    "# Commands\n\nResults go to standard output, and everything else to standard error. A failure exits with 1, and a wrong call with 2.\n" +
    "This page is generated: `npm test -- test/docs.test.ts --update` writes it again.\n";
  await expect([opening, ...sections].join("\n")).toMatchFileSnapshot("../docs/commands.md");
});

test("each flag that the manual shows beside a command is one of its flags", () => {
  const program = createProgram();
  const unknown = PAGES.flatMap((page) =>
    [...read(page).matchAll(/(?<=^|[`\s])foyer ((?:[a-z-]+ ){0,3}[a-z-]+)([^`#|\n]*)/g)].flatMap(([, words, rest]) => {
      const chain = [program];
      for (const word of words.split(" "))
        chain.push(...chain.at(-1).commands.filter((command) => command.name() === word));
      const flags = ["--help", ...chain.flatMap(({ options }) => options.map(({ long }) => long))];
      return (`${words}${rest}`.match(/(?<=[\s[(])--[a-z][a-z-]*/g) ?? []).flatMap((flag) =>
        flags.includes(flag) ? [] : `${page}: ${words} ${flag}`,
      );
    }),
  );
  expect(unknown).toEqual([]);
});

test("the tool reference has each tool's arguments, with the required ones in bold", async () => {
  const { tools } = await connect(["--root", folder({ "index.md": "Home" })]);
  for (const { name, inputSchema } of await tools()) {
    const cell = new RegExp(`^\\| \`${name}\` +\\|([^|]*)`, "m").exec(read("docs/mcp.md"))[1];
    const written = Object.keys(inputSchema.properties).map((key) =>
      inputSchema.required?.includes(key) ? `**\`${key}\`**` : `\`${key}\``,
    );
    expect(cell.match(/[^\s,]+/g)?.sort() ?? [], name).toEqual(written.sort());
  }
});

test("the manual names every key of the config", () => {
  const keysIn = ({ properties = {}, additionalProperties, items }) => [
    ...Object.entries(properties).flatMap(([key, inner]) => [key, ...keysIn(inner)]),
    ...[additionalProperties, items].flatMap((inner) => (inner ? keysIn(inner) : [])),
  ];
  const manual = ["config", "actions", "index-any-site", "compatibility"]
    .map((name) => read(`docs/${name}.md`))
    .join("");
  const keys = keysIn(JSON.parse(read("dist/config.schema.json")));
  expect(keys).toContain("highlight");
  expect(keys.filter((key) => !new RegExp(`[\`."]${key.replace("$", "\\$")}[\`."]`).test(manual))).toEqual([]);
});
