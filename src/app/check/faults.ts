import type { Problem } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";

const NAMES_SHOWN = 5;
const DEPLOY_WHOLE = "Deploy the whole of one build, then clear the host's cache.";

interface FaultWording {
  readonly severity: "error" | "warning";
  /** The start of the message. The names of the affected files, pages or actions complete it. */
  readonly opening: string;
  readonly hint: string;
}

const KINDS = {
  unreachable: {
    severity: "error",
    opening: "The host gave no usable answer for",
    hint: "Check the address, and that the site needs no sign-in.",
  },
  missing_file: {
    severity: "error",
    opening: "The host does not serve",
    hint: `${DEPLOY_WHOLE} Check that it serves .md, .txt and .json files.`,
  },
  fallback_page: {
    severity: "error",
    opening: "The host returned its fallback page, which is HTML, in place of",
    hint: "Deploy the whole build, and keep the host's rewrites away from .md, .txt and .json files.",
  },
  redirect: {
    severity: "error",
    opening: "Readers follow no redirects, and the host redirects",
    hint: "Serve these files where they are, with no sign-in.",
  },
  damaged_file: {
    severity: "error",
    opening: "Readers cannot use",
    hint: "Build and deploy again, and stop the host from rewriting these files.",
  },
  file_too_large: {
    severity: "error",
    opening: "Readers take at most 16 MB, which is less than",
    hint: "Split the source into several.",
  },
  stale_file: { severity: "error", opening: "Files of different builds are served together:", hint: DEPLOY_WHOLE },
  stale_page: {
    severity: "warning",
    opening: "Agents are told what people no longer see at",
    hint: "Run `foyer build` or `foyer index` after each change, and deploy its files with the pages.",
  },
  long_cache: {
    severity: "warning",
    opening: "Caches may serve an old version for over an hour after a deploy, of",
    hint: "Serve these with Cache-Control: no-cache.",
  },
  refused_endpoint: {
    severity: "error",
    opening: "Readers will refuse the endpoint of",
    hint: "Give the action a public https:// endpoint, then build and deploy again.",
  },
  unknown_endpoint: {
    severity: "error",
    opening: "No address was found for the endpoint of",
    hint: "Check its spelling and its DNS record.",
  },
} satisfies Partial<Record<Problem["code"], FaultWording>>;

export type FaultKind = keyof typeof KINDS;

export interface CheckProblem extends Problem {
  /** Every affected file, page or action. The message names only the first few. */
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
    const grouped = (Object.keys(KINDS) as FaultKind[]).flatMap((code) => {
      const { opening, hint } = KINDS[code];
      const found = this.#byKind.get(code);
      if (!found || KINDS[code].severity !== severity) return [];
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
