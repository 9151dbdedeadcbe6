import { isMainThread } from "node:worker_threads";
import type { Conversion, ConversionContext } from "../../convert/common/converter.ts";
import { converterFor } from "../../convert/formats.ts";
import { htmlConverter } from "../../convert/html/converter.ts";
import { MAY_HAVE_VIEWER } from "../../convert/openapi/viewers.ts";
import { asBuffer } from "../../input/text.ts";
import { type Outcome, outputOf, type Task } from "../../threads/task.ts";

export interface DocumentInput {
  readonly file: string;
  readonly url: string;
  /** A file that cannot be read keeps its place among the others, so that it is reported in order. */
  readonly bytes: Outcome<Uint8Array>;
  readonly explains: boolean;
}

export interface ConvertedDocument {
  readonly conversion: Conversion;
  /** The address in its `<base>`, from which its links are resolved. */
  readonly base?: string;
}

async function convertDocument(
  input: DocumentInput,
  shared: ConversionContext,
): Promise<ConvertedDocument | undefined> {
  const { file, url, explains } = input;
  const bytes = outputOf(input.bytes);
  const context = { ...shared, explains };
  const converter = converterFor(file);
  if (!converter) throw new Error(`No converter reads ${file}.`);
  if (converter !== htmlConverter) {
    return { conversion: await converter.convert(converter.parse(bytes, file), url, context) };
  }
  if (MAY_HAVE_VIEWER.test(asBuffer(bytes).toString("latin1"))) return undefined;
  const parsed = htmlConverter.parse(bytes, file);
  const converted = { conversion: htmlConverter.convert(parsed, url, context), base: parsed.head.base };
  // A title that is a slice of its page would keep the whole page in memory. Another thread's results are cloned anyway.
  return isMainThread ? structuredClone(converted) : converted;
}

/** Converts the documents of a built site. It passes over a page that may have an API viewer, which needs other files. */
export const documentTask: Task<ConversionContext, DocumentInput, ConvertedDocument | undefined> = {
  name: "document",
  start: (context) => (input) => convertDocument(input, context),
  sizeOf: ({ bytes }) => ("output" in bytes ? bytes.output.length : 0),
};
