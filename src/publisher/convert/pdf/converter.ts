import { posix } from "node:path";
import { shorten } from "../../../core/text.ts";
import { composeCopy } from "../common/copy.ts";
import type { LinkedConversion, LinkedConverter } from "../common/linked.ts";
import type { PageContent } from "./read.ts";

interface ParsedPdf {
  readonly bytes: Uint8Array;
  readonly file: string;
}

const FAULTS: Record<NonNullable<PageContent["fault"]>, string> = {
  picture: "a scan or a picture, whose words cannot be read",
  font: "text in a font that does not say which letters it shows",
  damaged: "damaged content",
};

/** Programs fill in the title with the name of a file or a template. */
const PLACEHOLDER_TITLE =
  /^(?:untitled|microsoft \w+ - |(?:document|presentation|layout|slide) ?\d*$|about:)|\.[a-z]{3,4}$/i;

/** Converts a PDF's text. The library reads asynchronously, so all the work is in the second step. */
export const pdfConverter = {
  fileName: /\.pdf$/i,
  maxBytes: 50 * 1024 * 1024,
  parse: (bytes, file): ParsedPdf => ({ bytes, file }),
  convert,
} satisfies LinkedConverter<ParsedPdf>;

function lossesOf(pages: readonly PageContent[]): string[] {
  return Object.entries(FAULTS).flatMap(([kind, description]) => {
    const numbers = pages.flatMap(({ fault }, index) => (fault === kind ? [index + 1] : []));
    if (numbers.length === 0) return [];
    const listed = shorten(numbers.join(", "), 80);
    return [numbers.length === 1 ? `Page ${listed} has ${description}.` : `Pages ${listed} have ${description}.`];
  });
}

async function convert({ bytes, file }: ParsedPdf, url: string): Promise<LinkedConversion> {
  const { readPdf } = await import("./read.ts");
  const { pdfToMarkdown } = await import("./to-markdown.ts");
  const content = await readPdf(bytes, file);
  const markdown = pdfToMarkdown(content);
  const losses = lossesOf(content.pages);
  if (!markdown) {
    const reason = ["The PDF has no text.", ...losses, "Export it with its text, or run OCR on it."].join(" ");
    return { kind: "lost", reason };
  }
  const title = (!PLACEHOLDER_TITLE.test(content.title) && content.title) || posix.basename(file);
  // An agent must not take a part of a menu for the whole.
  const notes = losses.map((loss) => `> Missing from this copy: ${loss}\n\n`).join("");
  return { kind: "page", page: { url, title, markdown: composeCopy(title, notes + markdown) }, losses };
}
