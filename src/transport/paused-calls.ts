import { LRUCache } from "lru-cache";
import type { Answer, CallContext, ToolResult } from "../core/tool.ts";
import { QUESTION_LIFETIME_MS } from "./elicitation.ts";

/** What a request returns: the call's result, or a question with the `state` that its answer must bring back. */
export type Step = { readonly result: ToolResult } | { readonly summary: string; readonly state: string };

interface PausedCall {
  /** The tool and its arguments, which the answering call must repeat. */
  readonly call: string;
  readonly expiresAt: number;
  resume(answer: Answer, signal: AbortSignal): Promise<Step>;
}

/**
 * Since protocol 2026-07-28, a question ends the request, and its answer arrives in a new one.
 * This pauses the first call until then, so that a tool can simply await the answer in either era.
 */
export class PausedCalls {
  readonly #paused = new LRUCache<string, PausedCall>({ maxSize: 1000, sizeCalculation: () => 1 });

  start(call: string, firstSignal: AbortSignal, run: (context: CallContext) => Promise<ToolResult>): Promise<Step> {
    let signal = firstSignal;
    let resolveStep: (step: Step | Promise<Step>) => void;
    const nextStep = (): Promise<Step> =>
      new Promise((resolve) => {
        resolveStep = resolve;
      });
    const ask = (summary: string): Promise<Answer> =>
      new Promise((answer) => {
        const state = crypto.randomUUID();
        const resume = (given: Answer, nextSignal: AbortSignal): Promise<Step> => {
          signal = nextSignal;
          answer(given);
          return nextStep();
        };
        this.#paused.set(state, { call, resume, expiresAt: Date.now() + QUESTION_LIFETIME_MS });
        resolveStep({ summary, state });
      });
    const first = nextStep();
    run({ ask, gaveUp: () => signal.aborted }).then(
      (result) => resolveStep({ result }),
      (error) => resolveStep(Promise.reject(error)),
    );
    return first;
  }

  /** Continues a paused call. Each state works once, and only with the same tool and arguments. */
  async resume(state: string, call: string, answer: Answer, signal: AbortSignal): Promise<Step> {
    const paused = this.#paused.get(state);
    this.#paused.delete(state);
    if (paused?.call === call && Date.now() < paused.expiresAt) return paused.resume(answer, signal);
    const text =
      "Not sent: this answer belongs to no open question. The question was answered before, has expired, or was about other input. " +
      "If an earlier call with this answer was cut off, that one may have been sent, so check before repeating it.";
    return { result: { isError: true, text } };
  }
}
