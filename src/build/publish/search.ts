import { characterStart } from "../../core/text.ts";
import { MAX_FILE_BYTES } from "../../format/limits.ts";
import { SEARCH_PATH } from "../../format/paths.ts";
import type { SearchRecord } from "../../format/shapes.ts";
import { plainTextOf } from "../markdown/plain-text.ts";
import type { OutputFile, Page, Site } from "../site.ts";

function recordOf(site: Site, page: Page): SearchRecord {
  const { text, headings } = plainTextOf(page.markdown);
  const atLevel = (wanted: number): SearchRecord["headings"] =>
    headings.flatMap(({ level, id, text: heading }) => (level === wanted ? [{ id, text: heading }] : []));
  return {
    url: page.url,
    title: page.title,
    description: page.description ?? site.info.description ?? undefined,
    headings: [...atLevel(2), ...atLevel(3)],
    text,
    sections: headings.flatMap(({ id, level, start }, index) => (level === 1 && index === 0 ? [] : [{ id, start }])),
  };
}

function shortenedTo(record: SearchRecord, length: number): SearchRecord {
  if (record.text.length <= length) return record;
  const text = record.text.slice(0, characterStart(record.text, length));
  return { ...record, text, sections: record.sections?.filter(({ start }) => start < text.length), shortened: true };
}

/** Every page's whole text. If that is too much for a reader, the longest pages are cut to one length, as great as fits. */
export function searchIndex(site: Site): OutputFile[] {
  const records = site.pages.map((page) => recordOf(site, page));
  const cutTo = (length: number): string => JSON.stringify(records.map((record) => shortenedTo(record, length)));
  const fits = (json: string): boolean => Buffer.byteLength(json) <= MAX_FILE_BYTES;
  const whole = records.reduce((sum, { text }) => sum + text.length, 0) <= MAX_FILE_BYTES && JSON.stringify(records);
  if (whole && fits(whole)) return [{ path: SEARCH_PATH, text: whole }];

  let [low, high] = [
    0,
    Math.min(
      MAX_FILE_BYTES,
      records.reduce((longest, { text }) => Math.max(longest, text.length), 0),
    ),
  ];
  // Each try costs a pass over the text, so the search stops within half a percent.
  while (high - low > Math.max(1, low / 200)) {
    const middle = Math.floor((low + high) / 2);
    const tooLong = records.reduce((sum, { text }) => sum + Math.min(text.length, middle), 0) > MAX_FILE_BYTES;
    if (!tooLong && fits(cutTo(middle))) low = middle;
    else high = middle;
  }
  return [{ path: SEARCH_PATH, text: cutTo(low) }];
}
