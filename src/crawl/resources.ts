import type { Element } from "domhandler";
import { Failure } from "../core/problem.ts";
import { decodePath } from "../format/paths.ts";
import type { SiteResources } from "../publisher/convert/common/converter.ts";
import { selectorsChangedBy } from "../publisher/html-to-markdown/script-regions.ts";
import { MAX_SCRIPT_BYTES, OWN_SCRIPT } from "../publisher/sources/common/scripts.ts";
import { MAX_STYLESHEET_BYTES } from "../publisher/sources/common/stylesheets.ts";
import { isStylesheetLink } from "../publisher/styles/page-styles.ts";
import { parseStylesheet, type Stylesheet } from "../publisher/styles/stylesheet.ts";
import type { Area } from "./area.ts";
import type { Visitor } from "./visitor.ts";

const MAX_RESOURCES = 300;
const MAX_SCRIPTS_PER_PAGE = 8;
const MAX_IMPORTS_PER_SHEET = 20;
const MAX_IMPORT_DEPTH = 2;
/** Under a longer crawl delay, a page's stylesheets and scripts would keep its reader waiting for minutes. */
const MAX_DELAY_MS = 1000;

/**
 * Fetches the stylesheets and scripts that pages use, each once, since they decide what a visitor sees. Like a browser,
 * it takes them from anywhere on the site's origin. They are known by their paths from the host's root.
 */
export class Resources implements SiteResources {
  readonly stylesheets = new Map<string, Stylesheet>();
  readonly scripts = new Map<string, readonly string[]>();
  readonly #area: Area;
  readonly #visitor: Visitor;
  readonly #loads = new Map<string, Promise<void>>();

  constructor(area: Area, visitor: Visitor) {
    this.#area = area;
    this.#visitor = visitor;
  }

  async loadFor(elements: readonly Element[], base: string): Promise<void> {
    if (this.#visitor.gate.delayMs > MAX_DELAY_MS) return;
    const addresses = (wanted: readonly Element[], attribute: string): URL[] =>
      wanted.flatMap(({ attribs }) => (attribs[attribute] && this.#area.resolve(attribs[attribute], base)) || []);
    const sheets = addresses(elements.filter(isStylesheetLink), "href");
    const scripts = addresses(
      elements.filter(({ name }) => name === "script"),
      "src",
    )
      .filter(({ pathname }) => OWN_SCRIPT.test(pathname))
      .slice(0, MAX_SCRIPTS_PER_PAGE);
    await Promise.all([
      ...sheets.map((url) => this.#loadSheet(url, 0)),
      ...scripts.map((url) =>
        this.#load(url, MAX_SCRIPT_BYTES, (path, text) => this.scripts.set(path, selectorsChangedBy(text))),
      ),
    ]);
  }

  async #loadSheet(url: URL, depth: number): Promise<void> {
    await this.#load(url, MAX_STYLESHEET_BYTES, (path, text) => this.stylesheets.set(path, parseStylesheet(text)));
    const imports = depth < MAX_IMPORT_DEPTH ? (this.stylesheets.get(decodePath(url.pathname))?.imports ?? []) : [];
    const urls = imports
      .slice(0, MAX_IMPORTS_PER_SHEET)
      .flatMap(({ address }) => this.#area.resolve(address, url.href) ?? []);
    await Promise.all(urls.map((inner) => this.#loadSheet(inner, depth + 1)));
  }

  /** One that cannot be had has no effect, as in a browser. */
  async #load(url: URL, maxBytes: number, keep: (path: string, text: string) => void): Promise<void> {
    const path = decodePath(url.pathname);
    const fetchAndKeep = async (): Promise<void> => {
      try {
        const { answer } = await this.#visitor.visit(url, { isUrgent: true, mayLeaveArea: true, maxBytes });
        if (answer.status === 200 && !answer.cut) keep(path, new TextDecoder().decode(answer.body));
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
      }
    };
    if (!this.#loads.has(path) && this.#loads.size < MAX_RESOURCES) this.#loads.set(path, fetchAndKeep());
    await this.#loads.get(path);
  }
}
