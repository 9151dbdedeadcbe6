import * as fc from "fast-check";
import { DomUtils, parseDocument } from "htmlparser2";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { htmlToMarkdown } from "../../src/publisher/convert/html/fragment.ts";
import { escapeHtml } from "../../src/publisher/html/tags.ts";
import { checkProperty, textOf } from "../support/properties.ts";

// A second Markdown parser reads each copy, so that a fault of ours cannot hide in our own reader.
const reader = new MarkdownIt({ html: true });
const AWKWARD = [
  "a",
  "tea",
  "é",
  "山",
  " ",
  " ",
  "*",
  "_",
  "`",
  "```",
  "#",
  "- ",
  "1. ",
  ">",
  "<b>",
  "&amp;",
  "[",
  "](x)",
  "!",
  "|",
  "\\",
  "~~",
  "=",
  "+",
];

const convert = (html) => htmlToMarkdown(html, "a.html", (url) => url).markdown;
const lettersOf = (html) => DomUtils.textContent(parseDocument(html)).replace(/\s/g, "");

const several = (part) => fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(""));
const inside = (name, content, attributes = "") => content.map((inner) => `<${name}${attributes}>${inner}</${name}>`);
const sequence = (...parts) => fc.tuple(...parts).map((texts) => texts.join(""));

function inline(depth, isInLink = false) {
  const text = textOf(AWKWARD, 4).map(escapeHtml);
  if (depth === 0) return several(text);
  const emphasis = ["b", "em", "span", "del"].map((name) => inside(name, inline(depth - 1, isInLink)));
  const nested = inline(depth - 1, true);
  const link = isInLink ? inside("i", nested) : inside("a", nested, ' href="/x"');
  return several(fc.oneof({ arbitrary: text, weight: 3 }, ...emphasis, inside("code", inline(0)), link));
}

function blocks(depth) {
  const line = sequence(fc.constantFrom("", "x"), inline(2));
  const code = textOf([...AWKWARD, "\n", "\n    "], 8).map((text) => `x${escapeHtml(text)}x`);
  const row = inside("tr", sequence(inside("td", line), inside("td", line)));
  const flat = [
    inside("p", line),
    inside("p", sequence(line, fc.constant("<br>"), line)),
    inside("h2", line),
    inside("pre", code),
    inside("table", sequence(fc.constant("<tr><th>x</th><th>y</th></tr>"), several(row))),
  ];
  if (depth === 0) return several(fc.oneof(...flat));
  const inner = blocks(depth - 1);
  const lists = [inside("ul", several(inside("li", inner))), inside("ol", several(inside("li", line)))];
  return several(fc.oneof(...flat, ...lists, inside("blockquote", inner)));
}

test("a copy says what its page says, and keeps each code block exactly", async () => {
  const codeIn = (html) =>
    DomUtils.getElementsByTagName("pre", parseDocument(html)).map((pre) => DomUtils.textContent(pre).trimEnd());
  await checkProperty(
    400,
    fc.property(blocks(2), (html) => {
      const markdown = convert(html);
      const again = reader.render(markdown.replace(/ \{#[^}\n]*\}$/gm, ""));
      expect(lettersOf(again), `${html}\n${markdown}`).toBe(lettersOf(html));
      expect(codeIn(again), `${html}\n${markdown}`).toEqual(codeIn(html));
    }),
  );
});

test("tag soup converts, and a script's text never reaches the copy", async () => {
  const names =
    "p div table tr td th ul ol li a b pre code h1 dl dt dd details summary figure img br math sup caption".split(" ");
  const pieces = [
    ...names.flatMap((name) => [`<${name}>`, `</${name}>`]),
    '<td colspan="9999" rowspan="-1">',
    "word ",
    "&",
    "<script>secret</script>",
  ];
  await checkProperty(
    1000,
    fc.property(textOf(pieces, 30), (html) => {
      expect(convert(html), html).not.toContain("secret");
    }),
  );
});
