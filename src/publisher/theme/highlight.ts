import { createRequire } from "node:module";
import { decodeHTML } from "entities";
import type Prism from "prismjs";
import { escapeHtml } from "../html/tags.ts";

/** Prism's patterns are slow on long text, such as a minified file. */
const MAX_LENGTH = 50_000;
const CODE_BLOCK = /<pre><code(?: class="language-([^"]*)")?>([^<]*)<\/code><\/pre>/g;

// Prism is loaded only for a site that has code, and each grammar only for its first block.
const load = createRequire(import.meta.url);
const grammars = new Map<string, Prism.Grammar | undefined>();

function grammarOf(language: string): Prism.Grammar | undefined {
  if (!grammars.has(language)) {
    const loadLanguage = Object.assign(load("prismjs/components/index.js"), { silent: true });
    const { languages }: typeof Prism = load("prismjs");
    loadLanguage([language]);
    grammars.set(language, typeof languages[language] === "object" ? languages[language] : undefined);
  }
  return grammars.get(language);
}

function spans(tokens: Prism.TokenStream): string {
  if (typeof tokens === "string") return escapeHtml(tokens);
  if (Array.isArray(tokens)) return tokens.map(spans).join("");
  const inner = spans(tokens.content);
  return tokens.type === "punctuation" ? inner : `<span class="hl-${tokens.type}">${inner}</span>`;
}

/** Colours a page's plain code blocks. */
export function highlightBlocks(html: string): string {
  return html.replace(CODE_BLOCK, (_block, language: string | undefined, code: string) => {
    const name = language?.toLowerCase() ?? "";
    const isLanguageName = /^[a-z\d-]+$/.test(name) && !(name in Object.prototype);
    const grammar = isLanguageName && code.length <= MAX_LENGTH ? grammarOf(name) : undefined;
    const coloured = grammar ? spans((load("prismjs") as typeof Prism).tokenize(decodeHTML(code), grammar)) : code;
    return language
      ? `<pre class="mira-code" data-lang="${language}"><code class="language-${language}">${coloured}</code></pre>`
      : `<pre class="mira-code"><code>${code}</code></pre>`;
  });
}
