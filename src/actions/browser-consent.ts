import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { answeredPage, closedPage, PAGE_HEADERS, questionPage } from "./consent-page.ts";
import { openBrowser } from "./open-browser.ts";
import type { ActionRequest } from "./request.ts";

const LIFETIME_MS = 10 * 60_000;
/** An opener can report success and show nothing. */
const OPENING_MS = 30_000;
/** So that an agent cannot bury the person in tabs. */
const MAX_OPEN = 5;

export type BrowserVerdict =
  { readonly kind: "yes" | "no" | "expired" | "too_many" } | { readonly kind: "no_browser"; readonly reason: string };

interface Question {
  readonly page: ReturnType<typeof questionPage>;
  /** By the wall clock, which keeps running while a laptop sleeps. */
  readonly expiresAt: number;
  shown: boolean;
  settle(verdict: BrowserVerdict): void;
}

type PageContext = Context<{ Bindings: HttpBindings }>;

/** Asks the person on one-time pages, whose addresses only their browser is given. */
export class BrowserConsent {
  readonly #open = new Map<string, Question>();
  readonly #server = createServer().unref();
  #origin: Promise<string> | undefined;

  async ask(request: ActionRequest, repeatsUnknown: boolean, signal: AbortSignal | undefined): Promise<BrowserVerdict> {
    this.#origin ??= this.#listen();
    const origin = await this.#origin;
    if (signal?.aborted) return { kind: "expired" };
    if (this.#open.size >= MAX_OPEN) return { kind: "too_many" };
    return new Promise((resolve) => {
      const secret = randomBytes(32).toString("hex");
      const settle = (verdict: BrowserVerdict): void => {
        this.#open.delete(secret);
        timers.forEach(clearTimeout);
        signal?.removeEventListener("abort", expire);
        resolve(verdict);
      };
      const expire = (): void => settle({ kind: "expired" });
      const failUnlessShown = (reason: string): void => {
        if (!question.shown) settle({ kind: "no_browser", reason });
      };
      const page = questionPage(request, repeatsUnknown);
      const question: Question = { page, expiresAt: Date.now() + LIFETIME_MS, shown: false, settle };
      const timers = [
        setTimeout(expire, LIFETIME_MS),
        setTimeout(failUnlessShown, OPENING_MS, `none fetched the page within ${OPENING_MS / 1000} seconds`),
      ];
      signal?.addEventListener("abort", expire);
      this.#open.set(secret, question);
      openBrowser(`${origin}/${secret}`, failUnlessShown);
    });
  }

  close(): void {
    for (const { settle } of this.#open.values()) settle({ kind: "expired" });
    this.#server.close().closeAllConnections();
  }

  async #listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    const { host, origin } = new URL(`http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`);
    const app = new Hono<{ Bindings: HttpBindings }>()
      .use(async (context, next) => {
        const { host: named, origin: from = origin } = context.req.header();
        if (named !== host || from !== origin) return context.text("Only this page itself can answer.", 403);
        return next();
      })
      .get("/:secret", (context) => this.#show(context))
      .post("/:secret", (context) => this.#answer(context));
    this.#server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));
    // A browser keeps spare connections, which must not keep the process alive.
    this.#server.on("connection", (socket) => socket.unref());
    return origin;
  }

  #questionOf({ req }: PageContext): Question | undefined {
    const question = this.#open.get(req.param("secret") ?? "");
    if (!question || Date.now() < question.expiresAt) return question;
    question.settle({ kind: "expired" });
    return undefined;
  }

  #show(context: PageContext): Response | Promise<Response> {
    const question = this.#questionOf(context);
    if (!question) return context.html(closedPage(), 410, PAGE_HEADERS);
    question.shown = true;
    return context.html(question.page, 200, PAGE_HEADERS);
  }

  async #answer(context: PageContext): Promise<Response> {
    // Only whoever holds the address has a body read. The question may close meanwhile.
    const form = this.#questionOf(context) && new URLSearchParams(await context.req.text());
    const question = this.#questionOf(context);
    if (!form || !question) return context.html(closedPage(), 410, PAGE_HEADERS);
    const agreed = form.get("decision") === "send";
    this.#open.delete(context.req.param("secret") ?? "");
    // After the reply is written, since the process may end with the call.
    context.env.outgoing.once("close", () => question.settle({ kind: agreed ? "yes" : "no" }));
    return context.html(answeredPage(agreed), 200, PAGE_HEADERS);
  }
}
