import type { ActionRequest } from "./request.ts";

const LIFETIME_MS = 10 * 60_000;
/** How long to wait for the page to be fetched, since the command that opens it can succeed and show nothing. */
const OPENING_MS = 30_000;
/** How long a closed page has to come back, since a reload also closes it for a moment. */
const RELOAD_MS = 3000;

export type BrowserVerdict =
  | { readonly kind: "yes" | "no" | "closed" | "expired" | "too_many" }
  | { readonly kind: "no_browser"; readonly reason: string };

/** One question in the browser, from its opening to its verdict. The first verdict stands. */
export class BrowserQuestion {
  readonly request: ActionRequest;
  readonly repeatsUnknown: boolean;
  readonly ended: Promise<BrowserVerdict>;
  /** Resolves once the page that answered has had its reply, since the process may end with the call. */
  replied: Promise<unknown> = Promise.resolve();

  /** Expiry uses the wall clock, which keeps running while a laptop sleeps. */
  readonly #expiresAt = Date.now() + LIFETIME_MS;
  readonly #expiryTimer = setTimeout(() => this.end({ kind: "expired" }), LIFETIME_MS);
  readonly #openingTimer = setTimeout(
    () => this.failUnlessShown(`none fetched the page within ${OPENING_MS / 1000} seconds`),
    OPENING_MS,
  );
  #closingTimer: NodeJS.Timeout | undefined;
  #wasShown = false;
  #openTabs = 0;
  #verdict: BrowserVerdict | undefined;
  #resolveEnded: (verdict: BrowserVerdict) => void = () => {};

  constructor(request: ActionRequest, repeatsUnknown: boolean) {
    this.request = request;
    this.repeatsUnknown = repeatsUnknown;
    this.ended = new Promise((resolve) => {
      this.#resolveEnded = resolve;
    });
  }

  /** Returns undefined while the question is open. */
  verdict(): BrowserVerdict | undefined {
    if (Date.now() >= this.#expiresAt) this.end({ kind: "expired" });
    return this.#verdict;
  }

  end(verdict: BrowserVerdict): void {
    this.#verdict ??= verdict;
    for (const timer of [this.#expiryTimer, this.#openingTimer, this.#closingTimer]) clearTimeout(timer);
    this.#resolveEnded(this.#verdict);
  }

  failUnlessShown(reason: string): void {
    if (!this.#wasShown) this.end({ kind: "no_browser", reason });
  }

  pageFetched(): void {
    this.#wasShown = true;
    this.#closingTimer?.refresh();
  }

  tabOpened(): void {
    this.#openTabs++;
    clearTimeout(this.#closingTimer);
    this.#closingTimer = undefined;
  }

  tabClosed(): void {
    this.#openTabs--;
    if (this.#openTabs > 0 || this.#verdict) return;
    this.#closingTimer = setTimeout(() => this.end({ kind: "closed" }), RELOAD_MS);
  }
}
