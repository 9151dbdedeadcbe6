import { DomUtils, parseDocument } from "htmlparser2";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { escapeHtml } from "../../src/publisher/html/tags.ts";
import { htmlToMarkdown } from "../../src/publisher/html-to-markdown/to-markdown.ts";
import { forSeeds } from "../support/random.ts";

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

const convert = (html) => htmlToMarkdown(html, "a.html", (url) => url);
const lettersOf = (html) => DomUtils.textContent(parseDocument(html)).replace(/\s/g, "");

function inlineOf(random, depth, isInLink = false) {
  return random
    .list(1 + random.below(3), () => {
      const name = depth > 0 && random.pick(["b", "em", "span", "code", "del", isInLink ? "i" : "a", "", "", ""]);
      if (!name) return escapeHtml(random.text(AWKWARD, 4));
      const inner = inlineOf(random, name === "code" ? 0 : depth - 1, isInLink || name === "a");
      return `<${name}${name === "a" ? ' href="/x"' : ""}>${inner}</${name}>`;
    })
    .join("");
}

function blocksOf(random, depth) {
  const several = (make) => random.list(1 + random.below(3), make).join("");
  const line = () => `x${inlineOf(random, 2)}`.slice(random.below(2));
  const kinds = [
    () => `<p>${line()}</p>`,
    () => `<p>${line()}<br>${line()}</p>`,
    () => `<h2>${line()}</h2>`,
    () => `<pre>x${escapeHtml(random.text([...AWKWARD, "\n", "\n    "], 8))}x</pre>`,
    () =>
      `<table><tr><th>x</th><th>y</th></tr>${several(() => `<tr><td>${line()}</td><td>${line()}</td></tr>`)}</table>`,
    () => `<ul>${several(() => `<li>${blocksOf(random, depth - 1)}</li>`)}</ul>`,
    () => `<ol>${several(() => `<li>${line()}</li>`)}</ol>`,
    () => `<blockquote>${blocksOf(random, depth - 1)}</blockquote>`,
  ];
  return several(() => kinds[random.below(depth > 0 ? kinds.length : 5)]());
}

test("a copy says what its page says, and keeps each code block exactly", () => {
  const codeIn = (html) =>
    DomUtils.getElementsByTagName("pre", parseDocument(html)).map((pre) => DomUtils.textContent(pre).trimEnd());
  forSeeds(400, (random) => {
    const html = blocksOf(random, 2);
    const markdown = convert(html);
    const again = reader.render(markdown.replace(/ \{#[^}\n]*\}$/gm, ""));
    expect(lettersOf(again), `${html}\n${markdown}`).toBe(lettersOf(html));
    expect(codeIn(again), `${html}\n${markdown}`).toEqual(codeIn(html));
  });
});

test("tag soup converts, and a script's text never reaches the copy", () => {
  const names =
    "p div table tr td th ul ol li a b pre code h1 dl dt dd details summary figure img br math sup caption".split(" ");
  const pieces = [
    ...names.flatMap((name) => [`<${name}>`, `</${name}>`]),
    '<td colspan="9999" rowspan="-1">',
    "word ",
    "&",
    "<script>secret</script>",
  ];
  forSeeds(1000, (random) => {
    const html = random.text(pieces, 30);
    expect(convert(html), html).not.toContain("secret");
  });
});
