import { headingIdOf } from "../format/definitions.ts";
import { linkTo } from "../format/paths.ts";
import type { Hit } from "../search/query/hits.ts";
import { SITE_ROOT, searchSite } from "./site-search.ts";

const DEBOUNCE_MS = 120;

function create<Name extends keyof HTMLElementTagNameMap>(
  name: Name,
  properties: Partial<HTMLElementTagNameMap[Name]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Name] {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

function hitItem({ url, section, heading, title, snippet }: Hit): HTMLElement {
  const href = SITE_ROOT + linkTo(url ?? "/") + (section ? `#${encodeURIComponent(headingIdOf(section))}` : "");
  const place = heading ? [` › ${heading.replaceAll(" > ", " › ")}`] : [];
  return create("li", {}, create("a", { href }, create("strong", {}, title), ...place, create("small", {}, snippet)));
}

class SearchBox extends HTMLElement {
  readonly #input = create("input", { type: "search", autocomplete: "off" });
  readonly #hits = create("ol", { hidden: true });
  readonly #status = create("span", { className: "sr-only", role: "status" });
  #debounce: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    super();
    this.#input.addEventListener("input", () => {
      clearTimeout(this.#debounce);
      this.#showWorking();
      this.#debounce = setTimeout(() => void this.#search(), DEBOUNCE_MS);
    });
    this.#input.addEventListener("focus", ({ relatedTarget }) => {
      // Someone who comes back to the box types a new query, unless they only come up from its hits.
      if (!this.contains(relatedTarget as Node)) this.#input.select();
      this.#show(true);
    });
    this.addEventListener("keydown", (event) => this.#onKeyDown(event));
    for (const type of ["click", "focusin"]) {
      document.addEventListener(type, ({ target }) => {
        const isLink = type === "click" && target instanceof Element && target.closest("a");
        if (isLink || !this.contains(target as Node)) this.#show(false);
      });
    }
  }

  connectedCallback(): void {
    this.role = "search";
    const label = this.getAttribute("placeholder") ?? "Search";
    this.#input.placeholder = label;
    this.#input.ariaLabel = label;
    this.replaceChildren(this.#input, create("kbd", { ariaHidden: "true" }, "/"), this.#hits, this.#status);
  }

  #show(isWanted: boolean): void {
    this.#hits.hidden = !isWanted || !this.#hits.hasChildNodes();
  }

  #showMessage(message: string): void {
    this.#hits.replaceChildren(create("li", {}, create("span", {}, message)));
    this.#status.textContent = message;
  }

  /** The last query's hits go at once, so that none of them is taken for an answer to this one. */
  #showWorking(): void {
    if (this.#input.value.trim() === "") return;
    this.#hits.ariaBusy = "true";
    this.#showMessage(this.getAttribute("searching") ?? "Searching…");
    this.#show(true);
  }

  async #search(): Promise<void> {
    clearTimeout(this.#debounce);
    const query = this.#input.value.trim();
    const hits = query ? await searchSite(query, this.getAttribute("prefix") ?? "/").catch(reportError) : [];
    // The visitor has typed more meanwhile, so a newer search will show its own hits.
    if (query !== this.#input.value.trim()) return;
    this.#hits.ariaBusy = null;
    if (!hits) {
      this.#showMessage("Search is not available. Try again.");
    } else if (query !== "" && hits.length === 0) {
      this.#showMessage(this.getAttribute("empty") ?? "Nothing found.");
    } else {
      this.#hits.replaceChildren(...hits.map(hitItem));
      this.#status.textContent = query && `${query}: ${hits.length}`;
    }
    this.#show(true);
    this.#hits.scrollTop = 0;
  }

  #onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    const focusable: HTMLElement[] = [this.#input, ...Array.from(this.#hits.querySelectorAll("a"))];
    const current = focusable.indexOf(event.target as HTMLElement);
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      this.#show(true);
      focusable.at((current + (event.key === "ArrowDown" ? 1 : -1)) % focusable.length)?.focus();
    } else if (event.key === "Enter" && current === 0)
      void this.#search().then(() => this.#hits.querySelector("a")?.click());
    else if (event.key === "Escape") {
      this.#input.focus();
      this.#show(false);
    }
  }
}

customElements.define("mira-search", SearchBox);

document.addEventListener("keydown", (event) => {
  const isTyping =
    event.target instanceof Element && event.target.closest("input, textarea, select, [contenteditable]");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  document.querySelector<HTMLElement>("mira-search input")?.focus();
});
