import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Failure } from "../../src/core/problem.ts";
import { mdxToMarkdown } from "../../src/publisher/markdown/mdx.ts";
import { parseTemplate } from "../../src/publisher/template/parse.ts";
import { renderTemplate } from "../../src/publisher/template/render.ts";
import { checkProperty, textOf } from "../support/properties.ts";

const documentOf = (body, file = "a.mira") => ({ file, meta: {}, body, bodyLine: 1, header: "" });
const SCOPE = { yes: 1, no: "", list: ["<", "&"], none: [], text: `<a href="x">'{{ yes }}` };

const literal = textOf(["a", " ", "\n", "}", "{ ", "<b>", "é", "$&"], 5).map((text) => ({
  source: text,
  expected: text,
}));
const expression = fc.constantFrom(
  { source: "{{text }}", expected: "&lt;a href=&quot;x&quot;&gt;&#39;{{ yes }}" },
  { source: "{#raw}{{ {/if}{/raw}", expected: "{{ {/if}" },
  { source: "{{ list.length }}", expected: "2" },
  { source: "{{ text.constructor }}", expected: "" },
);
const BLOCKS = [
  (a, b) => ({ source: `{#if yes}${a.source}{:else}${b.source}{/if}`, expected: a.expected }),
  (a, b) => ({ source: `{#if !yes}${a.source}{:else}${b.source}{/if}`, expected: b.expected }),
  (a) => ({ source: `{#each list as item}${a.source}{/each}`, expected: a.expected.repeat(2) }),
  (a) => ({ source: `{#each none as item}${a.source}{/each}`, expected: "" }),
];

/** A template's source, with the text that it must give. */
function template(depth) {
  const kinds = [literal, expression];
  if (depth > 0) {
    const inner = template(depth - 1);
    kinds.push(...BLOCKS.map((block) => fc.tuple(inner, inner).map(([a, b]) => block(a, b))));
  }
  return fc.array(fc.oneof(...kinds), { maxLength: 3 }).map((parts) => ({
    source: parts.map(({ source }) => source).join(""),
    expected: parts.map(({ expected }) => expected).join(""),
  }));
}

/** Gives nothing for a refusal, which must name a line of the text and say what to do. */
function orRefused(body, read) {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    for (const { line, hint } of error.problems)
      expect(line >= 1 && line <= body.split("\n").length && hint !== "", body).toBe(true);
    return undefined;
  }
}

test("a template gives the text that its blocks call for", async () => {
  await checkProperty(
    500,
    fc.property(template(3), ({ source, expected }) => {
      expect(renderTemplate(parseTemplate(documentOf(source)), SCOPE).html, source).toBe(expected);
    }),
  );
});

test("any text is a template or a refusal with its line, and never prints a value unescaped", async () => {
  const pieces =
    "{{text}}|{{|}}|{|}|{#if |{#each |{/if}|{/each}|{:else}|{#raw}|{/raw}| as x}|text|list|.|!|\n| |<slot|>|<template>|</template>|<style>|</style>|<mira-code>|</mira-code>";
  await checkProperty(
    2000,
    fc.property(textOf(pieces.split("|"), 14), (body) => {
      expect(orRefused(body, () => renderTemplate(parseTemplate(documentOf(body)), SCOPE).html) ?? "").not.toContain(
        "<a ",
      );
    }),
  );
});

test("any MDX is a refusal with its line, or Markdown whose words keep their lines", async () => {
  const pieces = [
    "<A>",
    "</A>",
    "<B\n x={[1]} />",
    "<A\ny='z'>",
    "{/* a\nb */}",
    "\n",
    "\n",
    "  ",
    "`",
    "```\n",
    "\\{",
    "word",
    "word",
    "<mira-code>",
    "</mira-code>",
  ];
  await checkProperty(
    2000,
    fc.property(textOf(pieces, 14), (text) => {
      const body = text
        .split("\n")
        .map((line, at) => line.replaceAll("word", `w${at + 1}w`))
        .join("\n");
      const converted = orRefused(body, () => mdxToMarkdown(documentOf(body, "a.mdx")));
      if (!converted || body.includes("<mira-code>")) return;
      for (const [at, line] of converted.markdown.split("\n").entries()) {
        const first = /^\s*w(\d+)w/.exec(line)?.[1];
        if (first) expect(converted.lineInFile(at + 1), body).toBe(Number(first));
      }
    }),
  );
});
