import { characterStart } from "../../../core/text.ts";
import { MAX_FILE_BYTES } from "../../../format/limits.ts";
import { SEARCH_PATH } from "../../../format/paths.ts";
import type { SearchRecord } from "../../../format/shapes.ts";
import type { Findings } from "../../site/findings.ts";
import type { OutputFile } from "../../site/output-file.ts";
import type { Emitter } from "../common/emitter.ts";
import { searchTexts } from "../common/search-documents.ts";

/** Writes search.json, which holds every page's text, for readers that do not know the search index. */
export const searchJsonEmitter: Emitter = {
  audience: "other_agents",
  async emit(context, output): Promise<void> {
    const records = (await searchTexts(context)).map(({ record }) => record);
    output(searchFile(records, context.findings));
  },
};

function shortenedTo(record: SearchRecord, length: number): SearchRecord {
  if (record.text.length <= length) return record;
  const text = record.text.slice(0, characterStart(record.text, length));
  const sections = record.sections?.filter(({ end }) => end <= text.length);
  const kept = new Set(sections?.map(({ id }) => id));
  return { ...record, headings: record.headings.filter(({ id }) => kept.has(id)), text, sections, shortened: true };
}

/** If the whole text would be too large for readers, the longest pages are cut to the greatest length that fits. */
function searchFile(records: readonly SearchRecord[], findings: Findings): OutputFile {
  const textBytes = (length: number): number =>
    records.reduce((sum, { text }) => sum + Math.min(text.length, length), 0);
  const cutTo = (length: number): { text: string; bytes: number } => {
    const text = JSON.stringify(records.map((record) => shortenedTo(record, length)));
    return { text, bytes: Buffer.byteLength(text) };
  };
  const lengthFor = (characters: number): number => {
    let low = 0;
    let high = MAX_FILE_BYTES;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (textBytes(middle) <= characters) low = middle;
      else high = middle - 1;
    }
    return low;
  };

  // Headings, escapes and wide characters add bytes too. Each attempt measures how many, so few attempts are needed.
  let length = lengthFor(MAX_FILE_BYTES);
  let file = cutTo(length);
  const fixed = file.bytes > MAX_FILE_BYTES ? cutTo(0).bytes : 0;
  while (file.bytes > MAX_FILE_BYTES && length > 0) {
    const share = Math.max(0, MAX_FILE_BYTES - fixed) / Math.max(1, file.bytes - fixed);
    length = Math.min(length - 1, lengthFor(textBytes(length) * share * 0.998));
    file = cutTo(length);
  }
  if (records.some(({ text }) => text.length > length)) {
    const message =
      "The site's text passes 16 MB, so search.json, which Mira's reader uses, holds only the start of the longest pages.";
    findings.warn({ code: "search_shortened", message, hint: "Foyer's reader searches them whole." });
  }
  return { path: SEARCH_PATH, text: file.text };
}
