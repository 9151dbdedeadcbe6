import type { getDocumentProxy } from "unpdf";
import { Failure, messageOf } from "../../../core/problem.ts";
import { oneLine } from "../../../core/text.ts";
import { checkFitsInMemory } from "../../input/memory.ts";
import type { Span } from "./rows.ts";

// The only module that knows which PDF library is in use.

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type PdfPage = Awaited<ReturnType<Pdf["getPage"]>>;
type Library = Awaited<ReturnType<typeof import("unpdf").getResolvedPDFJS>>;
type TextContent = Awaited<ReturnType<PdfPage["getTextContent"]>>;
/** Some letters that are drawn together. */
type Run = Extract<TextContent["items"][number], { str: string }>;
/** Throws a Failure once a document has more runs than fit in memory. */
type CountRuns = (added: number) => void;
type Matrix = [number, number, number, number, number, number];

export interface PdfContent {
  readonly title: string;
  readonly pages: readonly PageContent[];
  readonly outline: readonly OutlineEntry[];
}

export interface PageContent {
  readonly spans: readonly Span[];
  /** Why some or all of what the page shows is missing from its spans. */
  readonly fault?: "picture" | "font" | "damaged";
}

export interface OutlineEntry {
  readonly title: string;
  /** 0 for a chapter. */
  readonly depth: number;
  readonly pageIndex: number;
  /** How far down its page it points, if it says. */
  readonly y?: number;
}

const MAX_PAGES = 2000;
const MAX_CHARACTERS = 4_000_000;
/** The bytes of heap that a run takes. A table has one for each cell. */
const RUN_COST = 700;
/** A scan may carry a little real text, such as a stamp or a page number. */
const MAX_STAMP_LENGTH = 200;
/** A first page with a title this large is a cover, whose picture is decoration. */
const MIN_COVER_TITLE_SIZE = 18;
/** The share of a page that pictures must cover for it to count as a scan. */
const MIN_SCAN_SHARE = 0.3;
/** Letters that were turned into shapes take this many numbers to draw, and rules and frames do not. */
const MIN_OUTLINED_TEXT_LENGTH = 3000;
/** What a font gives when it does not say which letters its shapes stand for. */
const UNMAPPED = /(?!\s)[\p{Cc}\p{Co}\ufffd]/gu;

function refusal(file: string, message: string, hint: string): Failure {
  return new Failure({ code: "invalid_document", file, message, hint });
}

function tooLong(file: string, limit: string): Failure {
  return refusal(file, `The PDF has more than ${limit}.`, "Split it into several.");
}

/** Throws a Failure if the file is broken, locked or past a limit. */
export async function readPdf(bytes: Uint8Array, file: string): Promise<PdfContent> {
  const library = await (await import("unpdf")).getResolvedPDFJS();
  const fonts = { lacksCharacterMap: false };
  // The library asks this class for its own data files. A converter does no I/O, so it only notes what was missed.
  class NoData {
    fetch({ kind }: { kind: string }): Promise<never> {
      fonts.lacksCharacterMap ||= kind === "cMapUrl";
      return Promise.reject(new Error("No data files are available."));
    }
  }
  const task = library.getDocument({
    // The library takes over the memory that it is given, so it gets a copy.
    data: new Uint8Array(bytes),
    BinaryDataFactory: NoData,
    isEvalSupported: false,
    useSystemFonts: true,
    useWorkerFetch: false,
    verbosity: 0,
  });
  try {
    const pdf = await task.promise;
    const permissions = await pdf.getPermissions();
    const { COPY, COPY_FOR_ACCESSIBILITY } = library.PermissionFlag;
    if (permissions && !permissions.includes(COPY) && !permissions.includes(COPY_FOR_ACCESSIBILITY)) {
      throw refusal(file, "The PDF is encrypted, and forbids copying its text.", "Save it without that restriction.");
    }
    if (pdf.numPages > MAX_PAGES) throw tooLong(file, `${MAX_PAGES} pages`);
    const pages: PageContent[] = [];
    let characters = 0;
    let runs = 0;
    const countRuns = (added: number): void => {
      runs += added;
      checkFitsInMemory(file, runs * RUN_COST);
    };
    for (let number = 1; number <= pdf.numPages; number++) {
      fonts.lacksCharacterMap = false;
      const page = await readPage(pdf, number, library, countRuns).catch(asDamagedPage);
      pages.push(fonts.lacksCharacterMap ? { ...page, fault: "font" } : page);
      characters += lengthOf(page.spans);
      if (characters > MAX_CHARACTERS) throw tooLong(file, "4 million characters");
    }
    const { Title } = (await pdf.getMetadata()).info as { Title?: string };
    return { title: oneLine(Title ?? ""), pages, outline: await readOutline(pdf) };
  } catch (error) {
    if (error instanceof Failure) throw error;
    if (error instanceof Error && error.name === "PasswordException") {
      throw refusal(file, "The PDF is encrypted, and needs a password.", "Save it without one.");
    }
    throw refusal(file, `The file is not a readable PDF (${messageOf(error)}).`, "Export it again.");
  } finally {
    await task.destroy();
  }
}

function asDamagedPage(error: unknown): PageContent {
  if (error instanceof Failure) throw error;
  return { spans: [], fault: "damaged" };
}

function lengthOf(spans: readonly Span[]): number {
  return spans.reduce((sum, { text }) => sum + text.length, 0);
}

async function readPage(pdf: Pdf, number: number, library: Library, countRuns: CountRuns): Promise<PageContent> {
  const page = await pdf.getPage(number);
  try {
    const found = await readSpans(page, library, countRuns);
    const spans = found
      .map((span) => ({ ...span, text: span.text.replace(UNMAPPED, "") }))
      .filter(({ text }) => text.trim());
    // A few unmapped characters are bullets and symbols.
    if (lengthOf(spans) < lengthOf(found) * 0.7) return { spans: [], fault: "font" };
    const isCover = number === 1 && pdf.numPages > 1 && spans.some(({ size }) => size >= MIN_COVER_TITLE_SIZE);
    if (isCover || lengthOf(spans) > MAX_STAMP_LENGTH) return { spans };
    return { spans, fault: await faultOfSparsePage(page, spans.length > 0, library) };
  } finally {
    page.cleanup();
  }
}

/** Takes a page's text in small steps, since one compressed page can hold more of it than memory can. */
async function readRuns(page: PdfPage, countRuns: CountRuns): Promise<{ texts: Run[]; styles: TextContent["styles"] }> {
  const texts: Run[] = [];
  const styles: TextContent["styles"] = {};
  const stream: ReadableStream<TextContent> = page.streamTextContent();
  const reader = stream.getReader();
  try {
    for (let step = await reader.read(); !step.done; step = await reader.read()) {
      const runs = step.value.items.filter((item): item is Run => "str" in item && item.str.trim() !== "");
      countRuns(runs.length);
      texts.push(...runs);
      Object.assign(styles, step.value.styles);
    }
  } catch (error) {
    // The document cannot be closed while its stream waits to be read.
    await reader.cancel(error);
    throw error;
  }
  return { texts, styles };
}

/** Reads a page's text, with the page turned so that most of it runs from left to right. */
async function readSpans(page: PdfPage, { Util }: Library, countRuns: CountRuns): Promise<Span[]> {
  const { texts, styles } = await readRuns(page, countRuns);
  const lengthByTurn = [0, 1, 2, 3].map((turn) =>
    texts.reduce((sum, { transform, str }) => (quarterTurns(transform) === turn ? sum + str.length : sum), 0),
  );
  const mainTurn = lengthByTurn.indexOf(Math.max(...lengthByTurn));
  const viewport = page.getViewport({ scale: 1, rotation: mainTurn * 90 });
  const spans = texts.map(({ str, transform, width, fontName }): Span => {
    const [, , c, d, x, y] = Util.transform(viewport.transform, transform) as Matrix;
    const size = Math.hypot(c, d) || 1;
    // Text on its side, as in a table's heading, is as wide as one letter is high.
    const across = quarterTurns(transform) === mainTurn ? { x, width } : { x: x + Math.min(c, 0), width: size };
    return { text: str, ...across, y, size, isFixedWidth: styles[fontName]?.fontFamily === "monospace" };
  });

  // What was typed into a form's field, or added as a text box, is not part of the page's own text.
  for (const { subtype, fieldType, fieldValue, contentsObj, rect, hidden, password } of await page.getAnnotations()) {
    const text = subtype === "FreeText" ? contentsObj?.str : fieldType === "Tx" && fieldValue;
    if (typeof text !== "string" || hidden || password) continue;
    const [left, top, right, bottom] = Util.normalizeRect(viewport.convertToViewportRectangle(rect)) as Matrix;
    const size = Math.min(10, bottom - top) || 1;
    const y = Math.min(bottom - size / 4, top + size * 1.5);
    spans.push({ text: oneLine(text), x: left, y, width: right - left, size, isFixedWidth: false });
  }
  return spans;
}

function quarterTurns([a = 1, b = 0]: readonly number[]): number {
  return (Math.round(Math.atan2(b, a) / (Math.PI / 2)) + 4) % 4;
}

/** Tells a scan from a page that is blank or has few words, by what the page draws. */
async function faultOfSparsePage(page: PdfPage, hasText: boolean, { OPS }: Library): Promise<PageContent["fault"]> {
  const { fnArray, argsArray } = await page.getOperatorList();
  const pictures = [OPS.paintImageXObject, OPS.paintInlineImageXObject, OPS.paintImageMaskXObject];
  const areaOf = ([a = 1, b = 0, c = 0, d = 1]: ArrayLike<number> & Iterable<number>): number =>
    Math.abs(a * d - b * c);
  const { width, height } = page.getViewport({ scale: 1 });
  const scanArea = width * height * MIN_SCAN_SHARE;
  const savedScales: number[] = [];
  let scale = 1;
  let pictureArea = 0;
  let shapeLength = 0;
  for (const [index, operator] of fnArray.entries()) {
    const operands = argsArray[index];
    if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) savedScales.push(scale);
    if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd) scale = savedScales.pop() ?? 1;
    if (operator === OPS.transform) scale *= areaOf(operands);
    if (operator === OPS.paintFormXObjectBegin) scale *= areaOf(operands[0] ?? []);
    if (operator === OPS.constructPath) shapeLength += operands[1]?.[0]?.length ?? 0;
    // A picture fills the unit square, so the scale is its area.
    if (pictures.includes(operator)) pictureArea += scale;
    // The library leaves out a picture that it cannot decode, but nothing else is drawn at such a scale.
    if (scale >= scanArea) return "picture";
  }
  if (hasText) return pictureArea >= scanArea ? "picture" : undefined;
  return pictureArea > 0 || shapeLength >= MIN_OUTLINED_TEXT_LENGTH ? "picture" : undefined;
}

async function readOutline(pdf: Pdf): Promise<OutlineEntry[]> {
  const entries: OutlineEntry[] = [];
  const visit = async (items: Awaited<ReturnType<Pdf["getOutline"]>>, depth: number): Promise<void> => {
    for (const { title, dest, items: children } of items) {
      // An entry may lead to a web address, or to a page that was removed.
      const place = await placeOf(pdf, dest).catch(() => undefined);
      if (place && oneLine(title)) entries.push({ title: oneLine(title), depth, ...place });
      await visit(children, depth + 1);
    }
  };
  await visit((await pdf.getOutline()) ?? [], 0);
  return entries;
}

async function placeOf(pdf: Pdf, dest: string | unknown[] | null): Promise<Pick<OutlineEntry, "pageIndex" | "y">> {
  const [target, mode, first, second] = (typeof dest === "string" ? await pdf.getDestination(dest) : dest) ?? [];
  const pageIndex = typeof target === "number" ? target : await pdf.getPageIndex(target);
  const top = mode.name === "XYZ" ? second : mode.name.endsWith("H") && first;
  const viewport = (await pdf.getPage(pageIndex + 1)).getViewport({ scale: 1, rotation: 0 });
  return { pageIndex, y: typeof top === "number" ? viewport.convertToViewportPoint(0, top)[1] : undefined };
}
