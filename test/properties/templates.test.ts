import { expect, test } from "vitest";
import { Failure } from "../../src/core/problem.ts";
import { mdxToMarkdown } from "../../src/publisher/markdown/mdx.ts";
import { parseTemplate } from "../../src/publisher/template/parse.ts";
import { renderTemplate } from "../../src/publisher/template/render.ts";
import { forSeeds } from "../support/random.ts";

const documentOf = (body, file = "a.mira") => ({ file, meta: {}, body, bodyLine: 1, header: "" });
const SCOPE = { yes: 1, no: "", list: ["<", "&"], none: [], text: `<a href="x">'{{ yes }}` };

/** A template, with the text that it must give. */
function templateOf(random, depth) {
  const inner = () => templateOf(random, depth - 1);
  const parts = random.list(random.below(4), () => {
    const kind = random.below(depth > 0 ? 7 : 3);
    if (kind === 0) return Array(2).fill(random.text(["a", " ", "\n", "}", "{ ", "<b>", "é", "$&"], 5));
    if (kind === 1) return ["{{text }}", "&lt;a href=&quot;x&quot;&gt;&#39;{{ yes }}"];
    if (kind === 2)
      return random.pick([
        ["{#raw}{{ {/if}{/raw}", "{{ {/if}"],
        ["{{ list.length }}", "2"],
        ["{{ text.constructor }}", ""],
      ]);
    const [[first, one], [second, other]] = [inner(), inner()];
    if (kind === 3) return [`{#if yes}${first}{:else}${second}{/if}`, one];
    if (kind === 4) return [`{#if !yes}${first}{:else}${second}{/if}`, other];
    return kind === 5
      ? [`{#each list as item}${first}{/each}`, one + one]
      : [`{#each none as item}${first}{/each}`, ""];
  });
  return [0, 1].map((side) => parts.map((part) => part[side]).join(""));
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

test("a template gives the text that its blocks call for", () => {
  forSeeds(500, (random) => {
    const [source, expected] = templateOf(random, 3);
    expect(renderTemplate(parseTemplate(documentOf(source)), SCOPE).html, source).toBe(expected);
  });
});

test("any text is a template or a refusal with its line, and never prints a value unescaped", () => {
  const pieces =
    "{{|}}|{|}|{#if |{#each |{/if}|{/each}|{:else}|{#raw}|{/raw}| as x}|text|list|.|!|\n| |<slot|>|<template>|</template>|<style>|</style>|<mira-code>|</mira-code>";
  forSeeds(2000, (random) => {
    const body = random.text(pieces.split("|"), 14);
    expect(orRefused(body, () => renderTemplate(parseTemplate(documentOf(body)), SCOPE).html) ?? "").not.toContain(
      "<a ",
    );
  });
});

test("any MDX is a refusal with its line, or Markdown whose words keep their lines", () => {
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
  forSeeds(2000, (random) => {
    const body = random
      .text(pieces, 14)
      .split("\n")
      .map((line, at) => line.replaceAll("word", `w${at + 1}w`))
      .join("\n");
    const lowered = orRefused(body, () => mdxToMarkdown(documentOf(body, "a.mdx")));
    if (!lowered || body.includes("<mira-code>")) return;
    for (const [at, line] of lowered.markdown.split("\n").entries()) {
      const first = /^\s*w(\d+)w/.exec(line)?.[1];
      if (first) expect(lowered.inFile(at + 1), body).toBe(Number(first));
    }
  });
});
