import { LRUCache } from "lru-cache";
import { Failure } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import {
  type Directory,
  floorIndex,
  type ListedPage,
  type Manifest,
  type PieceKind,
  type Pieces,
  type SearchDocument,
} from "../layout/pieces.ts";
import { decodePostings, NO_POSTINGS, type Postings } from "../layout/postings.ts";

/** Gets a piece, checked to be of its kind. */
export type PieceLoader = <Kind extends PieceKind>(kind: Kind, name: string) => Promise<Pieces[Kind]>;

const CACHED_POSTINGS = 4_000_000;
/** A vocabulary of this many pieces is loaded whole. Of a larger one, only pieces with the right initials are. */
const SMALL_VOCABULARY_PIECES = 2;

function damagedIndex(reason: string): Failure {
  return new Failure({
    code: "damaged_file",
    message: `The site's search index is damaged: ${reason}.`,
    hint: "Its owner must build and deploy it again.",
  });
}

/** Looks things up in one version of an index, and loads only the pieces that hold them. */
export class StoredIndex {
  readonly manifest: Manifest;
  readonly #load: PieceLoader;
  readonly #postings = new LRUCache<string, Postings>({
    maxSize: CACHED_POSTINGS,
    sizeCalculation: ({ documents }) => documents.length + 50,
  });

  constructor(manifest: Manifest, load: PieceLoader) {
    this.manifest = manifest;
    this.#load = load;
  }

  async postings(term: string): Promise<Postings> {
    const cached = this.#postings.get(term);
    if (cached) return cached;
    const rows = await this.#pieceAt("terms", floorIndex(this.manifest.terms, term));
    const [found, text = ""] = rows[floorIndex(rows, term)] ?? [];
    const postings = found === term ? decodePostings(text, this.manifest.documents) : NO_POSTINGS;
    if (!postings) throw damagedIndex(`the pages for ${mention(term)} cannot be read`);
    this.#postings.set(term, postings);
    return postings;
  }

  async document(number: number): Promise<SearchDocument> {
    const pieceIndex = floorIndex(this.manifest.texts, number);
    const document = (await this.#pieceAt("texts", pieceIndex))[number - (this.manifest.texts[pieceIndex]?.[0] ?? 0)];
    if (!document) throw damagedIndex(`it lacks the text of page ${number}`);
    return document;
  }

  /**
   * Loads the site's words that begin with any of these letters, and perhaps others, as candidates for a correction.
   */
  async wordsNear(initials: readonly string[]): Promise<Pieces["words"]> {
    const { words } = this.manifest;
    const isWanted = (pieceIndex: number): boolean =>
      words.length <= SMALL_VOCABULARY_PIECES ||
      initials.some(
        (letter) => floorIndex(words, letter) <= pieceIndex && pieceIndex <= floorIndex(words, `${letter}\uffff`),
      );
    const pieceIndexes = [...words.keys()].filter(isWanted);
    return (await Promise.all(pieceIndexes.map((pieceIndex) => this.#pieceAt("words", pieceIndex)))).flat();
  }

  /** The pages whose URLs begin with a prefix, in the site's own order. */
  async pages(prefix: string): Promise<ListedPage[]> {
    const { pages } = this.manifest;
    const pieceIndexes = [...pages.keys()].slice(
      Math.max(0, floorIndex(pages, prefix)),
      floorIndex(pages, `${prefix}\uffff`) + 1,
    );
    const all = (await Promise.all(pieceIndexes.map((pieceIndex) => this.#pieceAt("pages", pieceIndex)))).flat();
    return all.filter(({ url }) => url.startsWith(prefix)).sort((a, b) => a.order - b.order);
  }

  async hasPage(url: string): Promise<boolean> {
    return (await this.#pieceAt("pages", floorIndex(this.manifest.pages, url))).some((page) => page.url === url);
  }

  /** How many pages have a URL that sorts before this text. */
  async pagesBefore(url: string): Promise<number> {
    const pieceIndex = floorIndex(this.manifest.pages, url);
    const rows = await this.#pieceAt("pages", pieceIndex);
    return (this.manifest.pages[pieceIndex]?.[2] ?? 0) + rows.filter((page) => page.url < url).length;
  }

  async #pieceAt<Kind extends PieceKind>(kind: Kind, pieceIndex: number): Promise<Pieces[Kind]> {
    const directory: Directory<unknown> = this.manifest[kind];
    const name = directory[pieceIndex]?.[1];
    return name === undefined ? [] : this.#load(kind, name);
  }
}
