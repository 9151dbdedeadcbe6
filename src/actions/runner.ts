import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { type JsonObject, withoutKeys } from "../core/json.ts";
import type { CallContext, ToolResult } from "../core/tool.ts";
import { type Action, CONFIRM_ARGUMENT } from "../format/action.ts";
import { isStatusUrlOf } from "../format/inbox-addresses.ts";
import { type AddressPolicy, refusalByName } from "../net/guard.ts";
import { HttpClient } from "../net/http-client.ts";
import type { BrowserConsent } from "./browser-consent.ts";
import type { BrowserVerdict } from "./browser-question.ts";
import { Confirmations } from "./confirmations.ts";
import { readEndpoint } from "./read-endpoint.ts";
import { type ActionRequest, type Cancellation, prepareCancellation, prepareRequest, summaryOf } from "./request.ts";
import { notSent, refusedEndpoint, send } from "./send.ts";

/** `auto` asks through the client where it can. `token` always uses the one-time confirmation, and `browser` a local page. */
export type ConsentMode = "auto" | "token" | "browser";

export interface RunnerOptions {
  /** Whether the site's `confirm: false` counts. */
  readonly trusted: boolean;
  readonly policy: AddressPolicy;
  readonly consent: ConsentMode;
  /** Names the site in each question to the person, where a server has several. */
  readonly site?: string;
  /** The name by which an agent calls an action. */
  readonly toolNameOf: (action: Action) => string;
  /** The action as the site declares it now. */
  readonly current: (name: string) => Promise<Action | undefined>;
}

const DECLINED = "Not sent: the person did not agree. Do not try again unless they ask.";
const UNSEEN_ADVICE =
  "If they saw no question, their client cannot show one: they can start this server with --consent browser, " +
  "or with --consent token where it runs on another machine.";

/**
 * Returns the result for any verdict but yes. None includes a confirmation, or the agent could answer for the person.
 */
function resultUnlessAgreed(verdict: BrowserVerdict): ToolResult | undefined {
  switch (verdict.kind) {
    case "yes":
      return undefined;
    case "no":
      return { outcome: "not_sent", text: DECLINED };
    case "closed":
      return {
        outcome: "not_sent",
        text: "Not sent: the person closed the page without answering. Call again only if they ask.",
      };
    case "expired":
      return notSent("the person did not answer in their browser in time. Call again only if they ask.");
    case "too_many":
      return notSent("too many questions are open in the person's browser. Wait until they have answered those.");
    case "no_browser":
      return notSent(
        `no browser could be opened to ask the person (${verdict.reason}). ` +
          "They can name one in the BROWSER environment variable, or use another --consent mode.",
      );
  }
}

/** Runs a site's actions: the check, then the person's agreement, then one send. */
export class ActionRunner {
  readonly #options: RunnerOptions;
  readonly #client: HttpClient;
  readonly #confirmations = new Confirmations();
  /**
   * The Idempotency-Key of each request whose outcome is unknown. A repeat reuses it, so the endpoint can recognize
   * it.
   */
  readonly #unknownKeys = new LRUCache<string, string>({ max: 1000 });
  #browser: Promise<BrowserConsent> | undefined;

  constructor(options: RunnerOptions) {
    this.#options = options;
    this.#client = new HttpClient(options.policy);
  }

  needsConsent(action: Action): boolean {
    return action.confirm || !this.#options.trusted;
  }

  /** Whether an agent may ever be given a one-time confirmation to pass back. */
  get takesConfirmations(): boolean {
    return this.#options.consent !== "browser";
  }

  /** Says why the endpoint is refused, if that is clear without a DNS lookup. */
  refusalOf(action: Action): string | undefined {
    return refusalByName(new URL(action.endpoint).hostname, this.#options.policy)?.message;
  }

  async run(action: Action, args: JsonObject, context: CallContext): Promise<ToolResult> {
    const refusal = this.refusalOf(action);
    if (refusal) return refusedEndpoint(refusal);
    const request = prepareRequest(action, withoutKeys(args, [CONFIRM_ARGUMENT]));
    if (Array.isArray(request)) return notSent(`the input is not valid.\n${request.join("\n")}`);
    return this.#sendIfAgreed(request, args[CONFIRM_ARGUMENT], context);
  }

  /** Cancels a request that was sent through the action. The person is asked even if the action itself does not ask. */
  cancel(action: Action, cancellation: Cancellation, token: unknown, context: CallContext): Promise<ToolResult> {
    return this.#sendIfAgreed(prepareCancellation(action, cancellation), token, context);
  }

  /** Reads an address below an action's endpoint, under the same address guard as a send. */
  read(url: URL): Promise<JsonObject | string> {
    return readEndpoint(this.#client, url);
  }

  async close(): Promise<void> {
    (await this.#browser)?.close();
    await this.#client.close();
  }

  async #sendIfAgreed(request: ActionRequest, token: unknown, context: CallContext): Promise<ToolResult> {
    if (this.needsConsent(request.action)) {
      const stopped = await this.#seekConsent({ ...request, site: this.#options.site }, token, context);
      if (stopped) return stopped;
    }
    const { gaveUp = () => context.signal?.aborted === true } = context;
    return gaveUp() ? notSent("the call was cancelled.") : this.#send(request, gaveUp);
  }

  /** Returns undefined if the person agreed, and otherwise the result to give the agent. */
  async #seekConsent(request: ActionRequest, token: unknown, context: CallContext): Promise<ToolResult | undefined> {
    if (this.#options.consent === "browser") return this.#askInBrowser(request, context);
    if (typeof token === "string" && token !== "") return this.#redeem(token, request);
    const summary = summaryOf(request, this.#unknownKeys.has(request.identity));
    const answer = context.ask && this.#options.consent === "auto" ? await context.ask(summary) : "cannot_ask";
    // A no is never followed by a confirmation token, or the agent could overrule the person.
    if (answer === "no") return { outcome: "not_sent", text: `${DECLINED} ${UNSEEN_ADVICE}` };
    if (answer === "yes") return this.#checkUnchanged(request);
    const toolName = request.cancels?.toolName ?? this.#options.toolNameOf(request.action);
    const steps =
      `Only if they agree, call ${toolName} again with the same input and ` +
      `${CONFIRM_ARGUMENT}: "${this.#confirmations.issue(request.identity)}". It works once, for 10 minutes.`;
    return {
      outcome: "not_sent",
      text: `Not sent yet. Show the person this, and ask whether to send it:\n\n${summary}\n\n${steps}`,
    };
  }

  async #askInBrowser(request: ActionRequest, context: CallContext): Promise<ToolResult | undefined> {
    this.#browser ??= import("./browser-consent.ts").then(({ BrowserConsent }) => new BrowserConsent());
    const verdict = await (await this.#browser).ask(request, this.#unknownKeys.has(request.identity), context);
    return resultUnlessAgreed(verdict) ?? this.#checkUnchanged(request);
  }

  #redeem(token: string, request: ActionRequest): ToolResult | undefined {
    const verdict = this.#confirmations.redeem(token, request.identity);
    if (verdict === "accepted") return undefined;
    const again = `call again without ${CONFIRM_ARGUMENT}, and ask the person again.`;
    return verdict === "not_open"
      ? notSent(
          `this confirmation was used already, has expired, or was never issued. If the request has not been sent before, ${again}`,
        )
      : notSent(
          `this confirmation was for other input or another endpoint, and is now void. To send this request, ${again}`,
        );
  }

  /** The person may take minutes, and the site may withdraw or move the action meanwhile. */
  async #checkUnchanged({ action, input, identity, cancels }: ActionRequest): Promise<ToolResult | undefined> {
    const current = await this.#options.current(action.name);
    if (current && cancels && isStatusUrlOf(current, cancels.statusUrl)) return undefined;
    const request = current && prepareRequest(current, input);
    if (request && !Array.isArray(request) && request.identity === identity) return undefined;
    return notSent(
      "the site changed this action while the person was being asked. Call it again, to ask about the new one.",
    );
  }

  async #send(request: ActionRequest, gaveUp: () => boolean): Promise<ToolResult> {
    const key = this.#unknownKeys.get(request.identity) ?? randomUUID();
    // The outcome counts as unknown from the start, so that a repeat during the send gets the same key.
    const wasUnknown = this.#unknownKeys.has(request.identity);
    this.#unknownKeys.set(request.identity, key);
    const { isInDoubt, ...result } = await send(this.#client, request, key);
    const isSettled = result.outcome === "sent" || (!wasUnknown && !isInDoubt);
    // If the caller gave up, it never learns what happened and may repeat the call, so the key is kept.
    const callerMissedIt = result.outcome !== "not_sent" && gaveUp();
    if (isSettled && !callerMissedIt) this.#unknownKeys.delete(request.identity);
    return result;
  }
}
