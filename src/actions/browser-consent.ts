import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { finished } from "node:stream";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { streamSSE } from "hono/streaming";
import { LRUCache } from "lru-cache";
import type { CallContext } from "../core/tool.ts";
import { BrowserQuestion, type BrowserVerdict } from "./browser-question.ts";
import { noticeOf, noticePage, PAGE_HEADERS, questionPage } from "./consent-page.ts";
import { openBrowser } from "./open-browser.ts";
import type { ActionRequest } from "./request.ts";

/**
 * Limits open pages, so that an agent cannot bury the person in tabs. Each holds one of a browser's six connections to
 * a host.
 */
const MAX_OPEN = 5;
const MAX_REMEMBERED = 1000;
const PROGRESS_INTERVAL_MS = 2000;

type PageContext = Context<{ Bindings: HttpBindings }>;

function secretOf({ req }: PageContext): string {
  return req.param("secret") ?? "";
}

/** Resolves when the response has been written, or when the browser has disconnected. */
function replyWritten({ env }: PageContext): Promise<unknown> {
  return new Promise((resolve) => finished(env.outgoing, resolve));
}

/** Asks the person on one-time pages, whose addresses only their browser is given. */
export class BrowserConsent {
  readonly #open = new Map<string, BrowserQuestion>();
  /** Verdicts are kept, so that a reloaded page can say how its question ended. */
  readonly #ended = new LRUCache<string, BrowserVerdict>({ max: MAX_REMEMBERED });
  readonly #server = createServer().unref();
  #origin: Promise<string> | undefined;

  async ask(
    request: ActionRequest,
    repeatsUnknown: boolean,
    { signal, reportProgress }: CallContext,
  ): Promise<BrowserVerdict> {
    this.#origin ??= this.#listen();
    const origin = await this.#origin;
    if (signal?.aborted) return { kind: "expired" };
    if (this.#open.size >= MAX_OPEN) return { kind: "too_many" };

    const secret = randomBytes(32).toString("hex");
    const question = new BrowserQuestion(request, repeatsUnknown);
    this.#open.set(secret, question);
    const expire = (): void => question.end({ kind: "expired" });
    signal?.addEventListener("abort", expire);
    const sayWaiting = (): void => reportProgress?.("Waiting for the person to answer in their browser.");
    const progress = setInterval(sayWaiting, PROGRESS_INTERVAL_MS);
    sayWaiting();
    openBrowser(`${origin}/${secret}`, (reason) => question.failUnlessShown(reason));

    const verdict = await question.ended;
    clearInterval(progress);
    signal?.removeEventListener("abort", expire);
    this.#open.delete(secret);
    this.#ended.set(secret, verdict);
    await question.replied;
    return verdict;
  }

  close(): void {
    for (const question of this.#open.values()) question.end({ kind: "expired" });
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
      .get("/:secret/events", (context) => this.#watch(context))
      .post("/:secret", (context) => this.#answer(context));
    this.#server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));
    // A browser keeps spare connections, which must not keep the process alive.
    this.#server.on("connection", (socket) => socket.unref());
    return origin;
  }

  #openQuestion(context: PageContext): BrowserQuestion | undefined {
    const question = this.#open.get(secretOf(context));
    return question?.verdict() ? undefined : question;
  }

  #verdictOf(context: PageContext): BrowserVerdict | undefined {
    const secret = secretOf(context);
    return this.#open.get(secret)?.verdict() ?? this.#ended.get(secret);
  }

  #showEnded(context: PageContext): Response | Promise<Response> {
    return context.html(noticePage(this.#verdictOf(context)), 410, PAGE_HEADERS);
  }

  #show(context: PageContext): Response | Promise<Response> {
    const question = this.#openQuestion(context);
    if (!question) return this.#showEnded(context);
    question.pageFetched();
    return context.html(questionPage(question.request, question.repeatsUnknown), 200, PAGE_HEADERS);
  }

  /**
   * The page holds a stream open to show that it is still there. A heartbeat would fail, since background tabs' timers
   * are slowed.
   */
  #watch(context: PageContext): Response {
    const question = this.#openQuestion(context);
    question?.tabOpened();
    context.env.outgoing.once("close", () => question?.tabClosed());
    return streamSSE(context, async (stream) => {
      await stream.write(": waiting\n\n");
      await question?.ended;
      await stream.writeSSE({ data: JSON.stringify(noticeOf(this.#verdictOf(context))) });
    });
  }

  async #answer(context: PageContext): Promise<Response> {
    // The body is read only for a valid address. The question may end during the read, so it is looked up again.
    if (!this.#openQuestion(context)) return this.#showEnded(context);
    const form = new URLSearchParams(await context.req.text());
    const question = this.#openQuestion(context);
    if (!question) return this.#showEnded(context);
    const verdict: BrowserVerdict = { kind: form.get("decision") === "send" ? "yes" : "no" };
    question.replied = replyWritten(context);
    question.end(verdict);
    return context.html(noticePage(verdict), 200, PAGE_HEADERS);
  }
}
