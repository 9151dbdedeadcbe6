import type { Problem } from "../../../core/problem.ts";
import type { Includable } from "../../input/includable.ts";
import type { Origin, Passage } from "./passage.ts";

/** One piece of another tool's syntax, and the plain Markdown that says the same. */
export interface Dialect {
  /** A text with none of these does not use the feature, and is not searched for it. */
  readonly marks: readonly string[];
  /** Finds each use. It needs the flags `d` and `g`. A leading group named `margin` is not part of the use. */
  readonly pattern: RegExp;
  /** Set if the pattern is to be looked for in code, and not in prose. */
  readonly standsInCode?: boolean;
  /** Returns nothing if this is no use of the feature after all. A later dialect may then take it. */
  rewrite(use: Use, context: DialectContext): Rewritten | undefined;
}

/** A match of a dialect's pattern. */
export interface Use {
  readonly written: string;
  readonly groups: Readonly<Partial<Record<string, string>>>;
  readonly origin: Origin;
  /** The offsets of the match in `text`. */
  readonly start: number;
  readonly end: number;
  /** The whole text around it, and the same with its code masked. */
  readonly text: string;
  readonly prose: string;
  /** What stands before the match on its line. */
  readonly linePrefix: string;
  /** Returns a part of `text` that begins at or after the match. */
  passage(start: number, end: number): Passage;
}

export interface Rewritten {
  /** Finished Markdown, which no dialect reads again. */
  readonly markdown: Passage | string;
  /** Where the replaced text ends, if it goes on past the match. */
  readonly end?: number;
  /** Whether it needs blank lines around it. */
  readonly isBlock?: boolean;
}

/** What the dialects may ask of the site. Files are named from the project's root. */
export interface DialectSite {
  /** Whether the pages were written for Foyer, so that syntax such as `{{ a }}` is meant as text. */
  readonly isProject: boolean;
  /** Whether the folder is an Obsidian vault. */
  readonly isVault: boolean;
  /** Finds a file by its name, the end of its path or one of its aliases. */
  findByName(name: string, linkingFile: string): string | undefined;
  urlOf(file: string): string | undefined;
  readIncludable(file: string): Includable | undefined;
}

export interface DialectContext {
  readonly site: DialectSite;
  /** The file of the page that is being made. */
  readonly pageFile: string;
  /** The includes that are being expanded, outermost first. */
  readonly includeChain: readonly string[];
  /** What the page may still include. All of its includes draw on it. */
  readonly budget: { includes: number; characters: number };
  warn(problem: Problem): void;
  /** Rewrites text that stands inside a use. `include` names it for `includeChain`, if it comes from another file. */
  rewriteInner(passage: Passage, include?: string): Passage;
}
