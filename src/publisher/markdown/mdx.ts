import { decodeHTMLAttribute } from "entities";
import { type Json, type JsonObject, nestsDeeperThan } from "../../core/json.ts";
import { Failure } from "../../core/problem.ts";
import { dedent, lineAt, mention } from "../../core/text.ts";
import { MAX_NESTING } from "../../format/limits.ts";
import type { SourceDocument } from "../input/front-matter.ts";
import { CODE_ELEMENT, readCodeElement } from "./code-element.ts";
import { bracesEnd, nextToken, type Token } from "./mdx-tokens.ts";
import { codeBlock } from "./syntax.ts";

export interface ComponentUse {
  readonly name: string;
  readonly props: JsonObject;
  readonly line: number;
  readonly hasChildren: boolean;
  /** Whether its children are on lines of their own, and so are paragraphs. */
  readonly hasBlocks: boolean;
}

/** Plain Markdown, in which the children of use number n stand between a pair of `USE_TAGS`. */
export interface ConvertedMdx {
  readonly markdown: string;
  /** A use comes after those inside it. */
  readonly uses: readonly ComponentUse[];
  /** Maps a line of `markdown` to its line in the file. */
  lineInFile(line: number): number;
}

export const USE_TAGS = /<(\/?)foyer-use-(\d+)>/g;

const MAX_DEPTH = 16;
// While the text is rewritten, these two noncharacters mark each line end that was added or removed, so that a problem
// can still be reported with its line in the file.
const ADDED = "\ufdd0";
const REMOVED = "\ufdd1";

function removedLineEnds(text: string): string {
  return REMOVED.repeat(lineAt(text, text.length) - 1);
}

function indented(text: string, margin: string): string {
  return text.replace(/[\n\ufdd0]/g, `$&${margin}`);
}

class MdxRewriter {
  readonly uses: ComponentUse[] = [];
  readonly #file: string;
  readonly #isMdx: boolean;

  constructor(file: string) {
    this.#file = file;
    this.#isMdx = /\.mdx$/i.test(file);
  }

  rewrite(text: string, firstLine: number, depth: number): string {
    let result = "";
    let position = 0;
    let line = firstLine;
    for (let token = nextToken(text, 0); token; token = nextToken(text, position)) {
      const before = text.slice(position, token.start);
      line += removedLineEnds(before).length;
      const { markdown, end } = this.#replace(text, token, line, depth);
      result += before + markdown;
      line += removedLineEnds(text.slice(token.start, end)).length;
      position = end;
    }
    return result + text.slice(position);
  }

  #refuse(line: number, message: string, hint: string): never {
    throw new Failure({ code: "invalid_mdx", file: this.#file, line, message, hint });
  }

  #replace(text: string, { kind, start, end }: Token, line: number, depth: number): { markdown: string; end: number } {
    const written = text.slice(start, end);
    const linePrefix = text.slice(text.lastIndexOf("\n", start - 1) + 1, start);
    if (kind === "code") {
      const [, attributes = "", content = "", closing] = new RegExp(CODE_ELEMENT).exec(written) ?? [];
      if (!closing) this.#refuse(line, "This <mira-code> is never closed.", "Add </mira-code>.");
      const { language, code } = readCodeElement(attributes, content);
      const block = `${linePrefix.trim() ? "\n" : ""}${codeBlock(code, language)}\n`.replaceAll("\n", ADDED);
      return { markdown: removedLineEnds(written) + indented(block, linePrefix.trim() ? "" : linePrefix), end };
    }
    // Without a blank line, Markdown would take the next line for more HTML.
    if (kind === "element") return { markdown: written + ADDED, end };
    if (!this.#isMdx) return { markdown: written, end };
    if (kind === "comment" || kind === "import") return { markdown: removedLineEnds(written), end };
    if (kind === "export")
      this.#refuse(line, "An export is not run.", "Put the value in the front matter, or in data/.");
    if (kind === "brace") this.#refuse(line, "An expression in braces is not run.", "For a literal brace, write \\{.");
    if (kind === "close") this.#refuse(line, `This ${written} closes nothing.`, "Remove it, or add its opening tag.");
    if (depth === MAX_DEPTH) this.#refuse(line, `Components nest over ${MAX_DEPTH} deep.`, "Flatten them.");

    return this.#replaceComponent(text, { start, end }, linePrefix, line, depth);
  }

  /** Records the use of the component whose opening tag begins in the given range, and rewrites its children. */
  #replaceComponent(
    text: string,
    { start, end }: Omit<Token, "kind">,
    linePrefix: string,
    line: number,
    depth: number,
  ): { markdown: string; end: number } {
    const name = text.slice(start + 1, end);
    const tag = this.#readTag(text, end, line);
    const close = tag.isEmpty ? { start: tag.end, end: tag.end } : this.#closeOf(name, text, tag.end, line);
    const opening = removedLineEnds(text.slice(start, tag.end));
    const children = text.slice(tag.end, close.start);
    const isAlone = !linePrefix.trim() && /^[ \t]*(?:\n|$)/.test(text.slice(close.end, close.end + 200));
    const inner = this.rewrite(isAlone ? dedent(children) : children, line + opening.length, depth + 1);
    const hasBlocks = isAlone && children.includes("\n");
    const element = `foyer-use-${this.uses.length}`;
    this.uses.push({ name, props: tag.props, line, hasBlocks, hasChildren: children.trim() !== "" });
    // Blank lines let Markdown see the tags as blocks, and what is between them as Markdown.
    const gap = isAlone ? ADDED + ADDED : "";
    const markdown = `${gap}<${element}>${opening}${gap}${inner}${gap}</${element}>${gap}`;
    return { markdown: indented(markdown, isAlone ? linePrefix : ""), end: close.end };
  }

  /** Reads a component's props, from just after its name. */
  #readTag(text: string, from: number, line: number): { props: JsonObject; isEmpty: boolean; end: number } {
    const props = new Map<string, Json>();
    const next = /\s*(?:(\/?>)|([\w-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(?=(\{))))?)/y;
    next.lastIndex = from;
    for (;;) {
      const [, closing, name = "", double, single, brace] =
        next.exec(text) ??
        this.#refuse(
          line,
          "This tag cannot be read.",
          'Write each prop as name, name="text" or name={JSON}, and end the tag with >.',
        );
      if (closing) return { props: Object.fromEntries(props), isEmpty: closing === "/>", end: next.lastIndex };
      const quoted = double ?? single;
      props.set(name, quoted === undefined ? true : decodeHTMLAttribute(quoted));
      if (!brace) continue;
      const end = bracesEnd(text, next.lastIndex) ?? text.length;
      props.set(name, this.#valueOf(text.slice(next.lastIndex + 1, end - 1).trim(), line));
      next.lastIndex = end;
    }
  }

  #valueOf(written: string, line: number): Json {
    const quoted = /^(['`])((?:(?!\1)[^\\]|\\.)*)\1$/s.exec(written)?.[2];
    if (quoted !== undefined) return quoted.replace(/\\(['`\\])/g, "$1");
    try {
      const value = JSON.parse(written);
      if (!nestsDeeperThan(value, MAX_NESTING)) return value;
    } catch {
      // The error below covers this too.
    }
    return this.#refuse(line, `The prop ${mention(written)} is not JSON or quoted text.`, "Expressions are not run.");
  }

  #closeOf(name: string, text: string, from: number, line: number): { start: number; end: number } {
    let depth = 0;
    for (let token = nextToken(text, from), end = from; token; token = nextToken(text, end)) {
      const isSame = /\w+/.exec(text.slice(token.start, token.end))?.[0] === name;
      const tag =
        token.kind === "open"
          ? this.#readTag(text, token.end, line + removedLineEnds(text.slice(from, token.start)).length)
          : undefined;
      end = tag?.end ?? token.end;
      if (isSame && tag?.isEmpty === false) depth++;
      if (isSame && token.kind === "close" && depth-- === 0) return token;
    }
    return this.#refuse(line, `This <${name}> is never closed.`, `Add </${name}>, or end the tag with />.`);
  }
}

/** Takes the components and comments out of MDX, and turns each `<mira-code>` of any Markdown into a fence. */
export function mdxToMarkdown({ file, body, bodyLine }: SourceDocument): ConvertedMdx {
  if (!/\.mdx$/i.test(file) && !body.includes("<mira-"))
    return { markdown: body, uses: [], lineInFile: (line) => bodyLine + line - 1 };
  const rewriter = new MdxRewriter(file);
  const marked = rewriter.rewrite(body, bodyLine, 0);
  const lines: number[] = [];
  let line = bodyLine - 1;
  // Each line of the result maps to the line on which its first word stood.
  for (const [whole, opening = ""] of `\n${marked}`.matchAll(/([\n\ufdd0][ \t\ufdd1]*)[^\n\ufdd0]*/g)) {
    const endsIn = (text: string): number => text.match(/[\n\ufdd1]/g)?.length ?? 0;
    lines.push(line + endsIn(opening));
    line += endsIn(whole);
  }
  const markdown = marked.replaceAll(REMOVED, "").replaceAll(ADDED, "\n");
  return { markdown, uses: rewriter.uses, lineInFile: (wanted) => lines[wanted - 1] ?? line };
}
