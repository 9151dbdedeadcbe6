import type { Problem } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";

const NAMES_SHOWN = 5;
const DEPLOY_WHOLE = "Deploy the whole of one build, then clear the host's cache.";

/** What an owner is told of each kind of fault. The things that have it complete the message. */
const KINDS = {
  unreachable: [
    "error",
    "The host gave no usable answer for",
    "Check the address, and that the site needs no sign-in.",
  ],
  missing_file: ["error", "The host does not serve", `${DEPLOY_WHOLE} Check that it serves .md, .txt and .json files.`],
  fallback_page: [
    "error",
    "The host returned its fallback page, which is HTML, in place of",
    "Deploy the whole build, and keep the host's rewrites away from .md, .txt and .json files.",
  ],
  redirect: [
    "error",
    "Readers follow no redirects, and the host redirects",
    "Serve these files where they are, with no sign-in.",
  ],
  damaged_file: [
    "error",
    "Readers cannot use",
    "Build and deploy again, and stop the host from rewriting these files.",
  ],
  file_too_large: ["error", "Readers take at most 16 MB, which is less than", "Split the source into several."],
  stale_file: ["error", "Files of different builds are served together:", DEPLOY_WHOLE],
  stale_page: [
    "warning",
    "Agents are told what people no longer see at",
    "Run `foyer build` or `foyer index` after each change, and deploy its files with the pages.",
  ],
  long_cache: [
    "warning",
    "Caches may serve an old version for over an hour after a deploy, of",
    "Serve these with Cache-Control: no-cache.",
  ],
  refused_endpoint: [
    "error",
    "Readers will refuse the endpoint of",
    "Give the action a public https:// endpoint, then build and deploy again.",
  ],
  unknown_endpoint: ["error", "No address was found for the endpoint of", "Check its spelling and its DNS record."],
} as const;

export type FaultKind = keyof typeof KINDS;

export interface CheckProblem extends Problem {
  /** Every file, page or action that has it, where the message names only the first few. */
  readonly items?: readonly { readonly name: string; readonly detail?: string }[];
}

/** Gathers faults by kind, so that a hundred missing files are one problem. */
export class Faults {
  readonly #single = { error: [] as Problem[], warning: [] as Problem[] };
  readonly #byKind = new Map<FaultKind, Map<string, string | undefined>>();

  add(kind: FaultKind, name: string, detail?: string): void {
    this.#byKind.set(kind, (this.#byKind.get(kind) ?? new Map()).set(name, detail));
  }

  error(problem: Problem): void {
    this.#single.error.push(problem);
  }

  warn(problem: Problem): void {
    this.#single.warning.push(problem);
  }

  count(kind: FaultKind): number {
    return this.#byKind.get(kind)?.size ?? 0;
  }

  list(severity: "error" | "warning"): CheckProblem[] {
    const grouped = Object.entries(KINDS).flatMap(([code, [level, opening, hint]]) => {
      const found = this.#byKind.get(code as FaultKind);
      if (!found || level !== severity) return [];
      const items = [...found.keys()].sort().map((name) => ({ name, detail: found.get(name) }));
      const shown = items
        .slice(0, NAMES_SHOWN)
        .map(({ name, detail }) => mention(name) + (detail ? ` (${detail})` : ""));
      const rest = items.length > NAMES_SHOWN ? ` and ${items.length - NAMES_SHOWN} more` : "";
      return { code, message: `${opening} ${shown.join(", ")}${rest}.`, hint, items };
    });
    return [...this.#single[severity], ...grouped];
  }
}
