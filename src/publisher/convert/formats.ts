import type { Converter } from "./common/converter.ts";
import type { LinkedConverter } from "./common/linked.ts";
import { htmlConverter } from "./html/converter.ts";
import { openApiConverter } from "./openapi/converter.ts";
import { pdfConverter } from "./pdf/converter.ts";

/**
 * The formats of finished documents, each of which becomes a page by itself. Markdown is not among them: it is a site's
 * source text, which needs the site's links and templates, and in a built site the `.md` files are our own copies.
 */
const CONVERTERS: readonly Converter[] = [htmlConverter];

/** A file in one of these formats becomes a page only if a page links to it or embeds it. */
const LINKED_CONVERTERS: readonly LinkedConverter[] = [pdfConverter, openApiConverter];

export function linkedConverterFor(file: string): LinkedConverter | undefined {
  return LINKED_CONVERTERS.find(({ fileName }) => fileName.test(file));
}

export function converterFor(file: string): Converter | undefined {
  return CONVERTERS.find(({ fileName }) => fileName.test(file));
}
