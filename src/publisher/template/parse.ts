import { Failure, type Problem } from "../../core/problem.ts";
import { lineAt, mention } from "../../core/text.ts";
import { MAX_NESTING } from "../../format/limits.ts";
import { escapeHtml, openTag } from "../html/tags.ts";
import type { SourceDocument } from "../input/front-matter.ts";
import { CODE_ELEMENT, readCodeElement } from "../markdown/code-element.ts";

export type ValuePath = readonly string[];

export type TemplateNode = { readonly line: number } & (
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "print"; readonly path: ValuePath; readonly unsafe: boolean; readonly money: boolean }
  | { readonly kind: "slot" }
  | Block
);

type Block =
  | { readonly kind: "each"; readonly path: ValuePath; readonly name: string; readonly body: TemplateNode[] }
  | {
      readonly kind: "if";
      readonly path: ValuePath;
      readonly negated: boolean;
      readonly body: TemplateNode[];
      otherwise?: TemplateNode[];
    };

export interface Template {
  readonly file: string;
  readonly nodes: readonly TemplateNode[];
  readonly css: string;
  readonly warnings: readonly Problem[];
}

const NAME = String.raw`[\p{L}\p{M}\p{N}_-]+`;
const PATH = String.raw`${NAME}(?:\.${NAME})*`;
const TAGS = {
  print: String.raw`\{\{\s*(?:(unsafe|money)\s+)?(${PATH})\s*\}\}`,
  if: String.raw`\{#if\s+(?:(!)\s*)?(${PATH})\s*\}`,
  each: String.raw`\{#each\s+(${PATH})\s+as\s+(${NAME})\s*\}`,
  else: String.raw`\{:else\s*\}`,
  close: String.raw`\{/(if|each)\s*\}`,
  raw: String.raw`\{#raw\s*\}([^]*?)\{/raw\s*\}`,
  code: CODE_ELEMENT,
  slot: String.raw`<slot(?:\s[^<>]*?)?(?:/>|>(?:\s*</slot\s*>)?)`,
};
const TAG_PATTERNS = Object.entries(TAGS).map(
  ([kind, source]) => [kind as keyof typeof TAGS, new RegExp(source, "uy")] as const,
);

const SYNTAX =
  "The tags are {{ a.b }}, {#if a}, {#if !a}, {:else}, {#each a as x} and their ends, with no filters or operators. " +
  "Put literal braces between {#raw} and {/raw}.";

const STYLE_OR_LITERAL =
  /<style>([\s\S]*?)(?:<\/style>|$)|<mira-code[\s>][\s\S]*?(?:<\/mira-code\s*>|$)|\{#raw\s*\}[\s\S]*?(?:\{\/raw\s*\}|$)/g;

/**
 * Separates the markup from the CSS, without changing the markup's line numbers. `offset` is where the markup begins,
 * and `stray` is where any other text outside `<template>` does, or -1.
 */
function splitParts(body: string): { markup: string; offset: number; css: string; stray: number } {
  const css: string[] = [];
  const withoutStyles = (text: string): string =>
    text.replace(STYLE_OR_LITERAL, (found, style: string | undefined) => {
      if (style === undefined) return found;
      css.push(style.trim());
      return found.replace(/[^\n]/g, "");
    });
  const outline = body.replace(STYLE_OR_LITERAL, (found) => " ".repeat(found.length));
  const start = outline.indexOf("<template>");
  const end = outline.lastIndexOf("</template>");
  if (start === -1 || end < start) return { markup: withoutStyles(body), offset: 0, css: css.join("\n"), stray: -1 };
  const offset = start + "<template>".length;
  const after = end + "</template>".length;
  // This call only collects the CSS that stands outside the markup.
  withoutStyles(body.slice(0, start) + body.slice(after));
  const outside = outline.slice(0, start).padEnd(after) + outline.slice(after);
  const stray = outside.replace(/<!--[\s\S]*?(?:-->|$)/g, (found) => " ".repeat(found.length)).search(/\S/);
  return { markup: body.slice(offset, end), offset, css: css.join("\n"), stray };
}

function tagAt(markup: string, index: number): { kind: keyof typeof TAGS; match: RegExpExecArray } | undefined {
  for (const [kind, pattern] of TAG_PATTERNS) {
    pattern.lastIndex = index;
    const match = pattern.exec(markup);
    if (match) return { kind, match };
  }
  return undefined;
}

export function parseTemplate({ file, body, bodyLine }: SourceDocument): Template {
  const { markup, offset, css, stray } = splitParts(body);
  const nodes: TemplateNode[] = [];
  const open: (Block & { line: number })[] = [];
  const errors: Problem[] = [];
  const warnings: Problem[] = [];
  let line = bodyLine + lineAt(body, offset) - 1;
  let position = 0;

  if (stray !== -1) {
    const message = "This stands outside <template>, so it is not on the page.";
    const hint = "Put one <template> around all the markup.";
    warnings.push({ code: "outside_template", file, line: bodyLine + lineAt(body, stray) - 1, message, hint });
  }
  const refuse = (message: string, hint: string, at = line): void => {
    errors.push({ code: "invalid_template", file, line: at, message, hint });
  };
  const add = (node: TemplateNode): void => {
    const block = open.at(-1);
    const elseBranch = block?.kind === "if" ? block.otherwise : undefined;
    const siblings = elseBranch ?? block?.body ?? nodes;
    siblings.push(node);
    if (node.kind === "if" || node.kind === "each") open.push(node);
  };
  const advance = (text: string): void => {
    position += text.length;
    line += lineAt(text, text.length) - 1;
  };
  const addTextUpTo = (end: number): void => {
    const text = markup.slice(position, end);
    if (text) add({ kind: "text", text, line });
    advance(text);
  };

  for (const { index } of markup.matchAll(/\{(?=[{#:/])|<slot[\s/>]|<mira-code[\s>]/g)) {
    if (index < position) continue;
    addTextUpTo(index);
    const tag = tagAt(markup, index);
    if (!tag && markup.startsWith("{#raw", index)) {
      refuse("This {#raw} has no {/raw}.", "Add {/raw} where the literal text ends.");
      break;
    }
    if (!tag && markup[index] === "<") continue;
    if (!tag) {
      const written = /^[^}\n]*\}{0,2}/.exec(markup.slice(index, index + 200))?.[0] ?? "{";
      refuse(`${mention(written)} is not a whole, valid tag.`, SYNTAX);
      // The block is opened anyway, so that its closing tag is not reported too.
      if (written.startsWith("{#if")) add({ kind: "if", path: [], negated: false, body: [], line });
      if (written.startsWith("{#each")) add({ kind: "each", path: [], name: "", body: [], line });
      advance(written);
      continue;
    }
    const [written, first = "", second = "", third] = tag.match;
    const block = open.at(-1);
    switch (tag.kind) {
      case "print":
        add({ kind: "print", path: second.split("."), unsafe: first === "unsafe", money: first === "money", line });
        if (first === "unsafe") {
          const message = `${written} prints HTML unescaped.`;
          warnings.push({
            code: "unsafe_html",
            file,
            line,
            message,
            hint: "Use it only for values that you wrote yourself.",
          });
        }
        break;
      case "if":
        add({ kind: "if", path: second.split("."), negated: first !== "", body: [], line });
        break;
      case "each":
        add({ kind: "each", path: first.split("."), name: second, body: [], line });
        break;
      case "else":
        if (block?.kind === "if" && !block.otherwise) block.otherwise = [];
        else refuse("This {:else} belongs to no {#if}.", "An {#if} takes one {:else}, and an {#each} takes none.");
        break;
      case "close":
        if (!block) refuse(`This ${written} closes nothing.`, `Remove it, or add its {#${first} ...}.`);
        else if (block.kind !== first)
          refuse(
            `This ${written} meets the {#${block.kind}} of line ${block.line}.`,
            `Close that with {/${block.kind}}.`,
          );
        open.pop();
        break;
      case "raw":
        add({ kind: "text", text: first, line });
        break;
      case "code": {
        if (!third) refuse("This <mira-code> is never closed.", "Add </mira-code>.");
        const { language, code } = readCodeElement(first, second);
        add({
          kind: "text",
          text: `<pre>${openTag("code", { class: language ? `language-${language}` : undefined })}${escapeHtml(code)}</code></pre>`,
          line,
        });
        break;
      }
      case "slot":
        add({ kind: "slot", line });
        break;
    }
    if (open.length > MAX_NESTING) {
      refuse(`Blocks nest over ${MAX_NESTING} deep.`, "Close them, or flatten the template.");
      throw new Failure(errors);
    }
    advance(written);
  }
  addTextUpTo(markup.length);
  for (const block of open) refuse(`This {#${block.kind}} is never closed.`, `Add {/${block.kind}}.`, block.line);
  if (errors.length > 0) throw new Failure(errors);
  return { file, nodes, css, warnings };
}
