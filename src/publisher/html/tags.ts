import { Parser } from "htmlparser2";
import { Failure } from "../../core/problem.ts";
import { applyEdits, type Edit } from "../base/edits.ts";

export type Attributes = Readonly<Record<string, string | undefined>>;

export interface Tag {
  readonly name: string;
  readonly attributes: Attributes;
  readonly offset: number;
}

const ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

/** Browsers stop nesting here too. Past it, the parser's time grows with the square of the depth. */
export const MAX_ELEMENT_DEPTH = 512;

export function nestedTooDeep(file?: string): Failure {
  const message = `Elements nest over ${MAX_ELEMENT_DEPTH} deep.`;
  return new Failure({ code: "html_too_deep", file, message, hint: "Check for tags that are never closed." });
}

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => ESCAPES[character] ?? character);
}

export function openTag(name: string, attributes: Attributes): string {
  const written = Object.entries(attributes).map(([key, value]) =>
    value === undefined ? "" : ` ${key}="${escapeHtml(value)}"`,
  );
  return `<${name}${written.join("")}>`;
}

/** Returns the attributes to set on a tag, or the HTML to replace it with, or nothing to keep it as it is. */
export type TagRewrite = (tag: Tag) => Attributes | string | undefined;

/** Rewrites opening tags in place. Everything else keeps its bytes. */
export function rewriteTags(html: string, rewrite: TagRewrite): string {
  const edits: Edit[] = [];
  let depth = 0;
  const parser = new Parser(
    {
      onclosetag: () => void depth--,
      onopentag: (name, parsed, implied) => {
        if (++depth > MAX_ELEMENT_DEPTH) throw nestedTooDeep();
        if (implied) return;
        const start = parser.startIndex;
        const end = parser.endIndex + 1;
        const attributes = Object.fromEntries(Object.entries(parsed).map(([key, value]) => [key.toLowerCase(), value]));
        const result = rewrite({ name, attributes, offset: start });
        if (typeof result === "string") edits.push({ start, end, text: result });
        else if (result) {
          // SVG needs its attributes' case and its self-closing slash.
          const kept = Object.entries(parsed).map(([key, value]) => [
            key.toLowerCase() in result ? key.toLowerCase() : key,
            value,
          ]);
          const tag = openTag(name, { ...Object.fromEntries(kept), ...result });
          edits.push({ start, end, text: html[end - 2] === "/" ? `${tag.slice(0, -1)} />` : tag });
        }
      },
    },
    { lowerCaseAttributeNames: false },
  );
  parser.end(html);
  return applyEdits(html, edits);
}

/** Where a `<meta http-equiv="refresh">` sends the visitor. */
export function refreshTarget({ name, attributes }: Tag): string | undefined {
  if (name !== "meta" || attributes["http-equiv"]?.toLowerCase() !== "refresh") return undefined;
  return /^\s*[\d.]+\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)/i.exec(attributes.content ?? "")?.[1]?.trim();
}
