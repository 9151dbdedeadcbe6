import { LRUCache } from "lru-cache";
import { Failure } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import {
  type Directory,
  type ListedPage,
  type Manifest,
  type PieceKind,
  type Pieces,
  placeOf,
  type Searchable,
} from "../layout/pieces.ts";
import { decodePostings, NO_POSTINGS, type Postings } from "../layout/postings.ts";

/** Gets a piece, checked to be of its kind. */
export type PieceLoader = <Kind extends PieceKind>(kind: Kind, name: string) => Promise<Pieces[Kind]>;

const CACHED_POSTINGS = 4_000_000;
/** A vocabulary this small is searched whole. Of a larger one, only words that begin alike are. */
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
    const rows = await this.#pieceAt("terms", placeOf(this.manifest.terms, term));
    const [found, text = ""] = rows[placeOf(rows, term)] ?? [];
    const postings = found === term ? decodePostings(text, this.manifest.documents) : NO_POSTINGS;
    if (!postings) throw damagedIndex(`the pages for ${mention(term)} cannot be read`);
    this.#postings.set(term, postings);
    return postings;
  }

  async document(number: number): Promise<Searchable> {
    const place = placeOf(this.manifest.texts, number);
    const document = (await this.#pieceAt("texts", place))[number - (this.manifest.texts[place]?.[0] ?? 0)];
    if (!document) throw damagedIndex(`it lacks the text of page ${number}`);
    return document;
  }

  /** The site's words that may be meant by one that begins with any of these letters. */
  async wordsNear(initials: readonly string[]): Promise<Pieces["words"]> {
    const { words } = this.manifest;
    const isWanted = (place: number): boolean =>
      words.length <= SMALL_VOCABULARY_PIECES ||
      initials.some((letter) => placeOf(words, letter) <= place && place <= placeOf(words, `${letter}\uffff`));
    const places = [...words.keys()].filter(isWanted);
    return (await Promise.all(places.map((place) => this.#pieceAt("words", place)))).flat();
  }

  /** The pages whose URLs begin with a prefix, in the site's own order. */
  async pages(prefix: string): Promise<ListedPage[]> {
    const { pages } = this.manifest;
    const places = [...pages.keys()].slice(Math.max(0, placeOf(pages, prefix)), placeOf(pages, `${prefix}\uffff`) + 1);
    const all = (await Promise.all(places.map((place) => this.#pieceAt("pages", place)))).flat();
    return all.filter(({ url }) => url.startsWith(prefix)).sort((a, b) => a.order - b.order);
  }

  async hasPage(url: string): Promise<boolean> {
    return (await this.#pieceAt("pages", placeOf(this.manifest.pages, url))).some((page) => page.url === url);
  }

  /** How many pages have a URL that sorts before this text. */
  async pagesBefore(url: string): Promise<number> {
    const place = placeOf(this.manifest.pages, url);
    const rows = await this.#pieceAt("pages", place);
    return (this.manifest.pages[place]?.[2] ?? 0) + rows.filter((page) => page.url < url).length;
  }

  async #pieceAt<Kind extends PieceKind>(kind: Kind, place: number): Promise<Pieces[Kind]> {
    const directory: Directory<unknown> = this.manifest[kind];
    const name = directory[place]?.[1];
    return name === undefined ? [] : this.#load(kind, name);
  }
}
