import type { Converter } from "./common/converter.ts";
import { htmlConverter } from "./html/converter.ts";

/**
 * The formats of finished documents, each of which becomes a page by itself. Markdown is not among them: it is a site's
 * source text, which needs the site's links and templates, and in a built site the `.md` files are our own copies.
 */
const CONVERTERS: readonly Converter[] = [htmlConverter];

export function converterFor(file: string): Converter | undefined {
  return CONVERTERS.find(({ fileName }) => fileName.test(file));
}
