import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PROBLEM_CODES } from "../src/core/problem-codes.ts";

const INTRODUCTION = `# Problem codes

<!-- Generated from src/core/problem-codes.ts. To update it, run: npx vitest run test/problem-codes.test.ts -u -->

Each error and warning in a \`--json\` report or a [\`Failure\`](library.md) has one of these codes. Match on the code, since
the wording of its \`message\` and \`hint\` may change. [The gateway's HTTP API](gateway.md) has error codes of its own.
`;

/** The columns are padded as the formatter pads them, so that it leaves the page alone. */
function tableOf([title, meanings]) {
  const rows = Object.entries(meanings).map(([code, meaning]) => [`\`${code}\``, meaning]);
  const widths = [0, 1].map((column) => Math.max(...rows.map((cells) => cells[column].length)));
  const rule = widths.map((width) => "-".repeat(width));
  const line = (cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |\n`;
  return `## ${title}\n\n${[["Code", "Meaning"], rule, ...rows].map(line).join("")}`;
}

test("the manual's page of problem codes matches the list", async () => {
  const page = [INTRODUCTION, ...Object.entries(PROBLEM_CODES).map(tableOf)].join("\n");
  await expect(page).toMatchFileSnapshot("../docs/problems.md");
});

test("each code is listed once, and is used", () => {
  const source = readdirSync("src", { recursive: true })
    .filter((path) => path.endsWith(".ts") && !path.endsWith("problem-codes.ts"))
    .map((path) => readFileSync(`src/${path}`, "utf8"))
    .join("\n");
  const codes = Object.values(PROBLEM_CODES).flatMap(Object.keys);
  expect(codes).toEqual([...new Set(codes)]);
  expect(codes.filter((code) => !new RegExp(`"${code}"|\\b${code}: \\{`).test(source))).toEqual([]);
});
