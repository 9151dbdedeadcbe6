import { linkTo } from "../format/paths.ts";
import type { Hit } from "../search/query/searcher.ts";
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

function hitItem({ url, section, title, snippet }: Hit): HTMLElement {
  const href = SITE_ROOT + linkTo(url ?? "/") + (section ? `#${encodeURIComponent(section)}` : "");
  return create("li", {}, create("a", { href }, create("strong", {}, title), create("small", {}, snippet)));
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
      this.#debounce = setTimeout(() => void this.#search(), DEBOUNCE_MS);
    });
    this.#input.addEventListener("focus", () => this.#show(true));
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

  async #search(): Promise<void> {
    clearTimeout(this.#debounce);
    const query = this.#input.value.trim();
    const hits = query ? await searchSite(query, this.getAttribute("prefix") ?? "/").catch(reportError) : [];
    // The visitor has typed more meanwhile, so a newer search will show its own hits.
    if (query !== this.#input.value.trim()) return;
    const emptyMessage = hits
      ? (this.getAttribute("empty") ?? "Nothing found.")
      : "Search is not available. Try again.";
    const items = hits?.map(hitItem) ?? [];
    if (query === "") {
      this.#hits.replaceChildren();
      this.#status.textContent = "";
    } else if (items.length === 0) {
      this.#hits.replaceChildren(create("li", {}, create("span", {}, emptyMessage)));
      this.#status.textContent = emptyMessage;
    } else {
      this.#hits.replaceChildren(...items);
      this.#status.textContent = `${query}: ${items.length}`;
    }
    this.#show(true);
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
