import { MASK } from "../code-mask.ts";
import type { Dialect } from "./dialect.ts";

/** Syntax that is known but not read. It stays as text, with a warning that is the same for all its uses. */
function unread(what: string, marks: readonly string[], pattern: RegExp, isTextInProjects = false): Dialect {
  return {
    marks,
    pattern,
    rewrite({ origin }, { site, warn }): undefined {
      if (isTextInProjects && site.isProject) return;
      warn({
        code: "unread_syntax",
        ...origin,
        message: `${what} is not read, so it is published as written.`,
        hint: "Write it as Markdown, or run foyer index on your generator's output. If it is an example, put it in backticks.",
      });
    },
  };
}

/** The same for the line that opens a fence. Such a line inside other code is an example. */
function unreadFence(what: string, marks: readonly string[], pattern: RegExp): Dialect {
  const dialect = unread(what, marks, pattern);
  return {
    ...dialect,
    standsInCode: true,
    rewrite: (use, context) => (use.prose[use.start - 1] === MASK ? undefined : dialect.rewrite(use, context)),
  };
}

export const UNREAD_SYNTAX: readonly Dialect[] = [
  unread("A Hugo shortcode", ["{{"], /\{\{[<%](?!\/\*)/dg),
  unread("An mdBook or Handlebars command", ["{{"], /(?<!\\)\{\{\s*#\w/dg, true),
  unread("A template's {{ value }}", ["{{"], /(?<![\\$])\{\{-?\s*[$.]?[a-z_][^{}\n]{0,200}\}\}/dgi, true),
  unread("A Liquid or Jinja tag", ["{%"], /(?<![\\{])\{%(?:-?\s*[a-z]|\0)/dg),
  unread("A Jinja {# comment #}", ["{#"], /(?<![\\{$])\{#(?:-?\s|[^{}\n]{0,200}#\})/dg),
  unread("An include such as {!a.md!}", ["{!"], /(?<!\\)\{![^{}!\n]{1,200}!(?:lines=[^{}\n]{0,80})?\}/dg),
  unreadFence(
    "A MyST directive such as ```{note}",
    ["`{", "~{"],
    /^(?<margin>[ \t>]*)(?:`{3,}|~{3,})\{[a-z][\w:-]*\}/dgm,
  ),
  unread("A MyST role such as {ref}`a`", ["}`"], /(?<![\\{$])\{[a-z][\w:-]*\}[`\0]/dg),
  unread("A ::: directive that is unknown or never closed", [":::"], /^(?<margin>[ \t>]*):{3,}[ \t]*[{\w]/dgm),
  unread("A /// block", ["///"], /^(?<margin>[ \t]*)\/{3,} +[a-z]/dgm),
  unread("A MkDocs admonition with no indented text", ["!!!"], /^(?<margin>[ \t>]*)!!! [a-z]+(?: ".*")?$/dgm),
  unread(
    "An attribute list such as { .class }",
    ["){", "]{", "\n{:"],
    /(?:[)\]]|^)\{:? ?(?:\.[a-z]|[a-z-]+=)[^{}\n]*\}/dgim,
  ),
  unread("A DocFX extension", ["[!"], /\[!(?:div|video|code|include)[ [-]/dgi),
  unread("A DocFX cross-reference", ["xref:"], /[<(]xref:/dg),
];
