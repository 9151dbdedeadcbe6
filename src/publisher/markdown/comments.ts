import type { Problem } from "../../core/problem.ts";
import { lineAt } from "../../core/text.ts";
import { applyEdits, type Edit } from "../base/edits.ts";
import type { SourceDocument } from "../input/front-matter.ts";
import { MASK, type Range, withCodeMasked } from "./code-mask.ts";

// Takes out the comments that Markdown itself does not know: Obsidian's %%…%%, and Liquid's {% comment %} and {% # … %}.

const OPENING = String.raw`(?<!\\)(?:%%|\{%-?\s*(?:comment\b[^%]*%\}|#))`;
const LIQUID_COMMENT_TAG = String.raw`\{%-?\s*(end)?comment\b[^%]*%\}`;

/** Liquid reads its tags before there is any Markdown, so a comment can end inside code. Comments nest. */
function liquidCommentEnd(text: string, start: number): number | undefined {
  const tags = new RegExp(LIQUID_COMMENT_TAG, "g");
  tags.lastIndex = start;
  let depth = 0;
  for (let tag = tags.exec(text); tag; tag = tags.exec(text)) {
    depth += tag[1] ? -1 : 1;
    if (depth === 0) return tags.lastIndex;
  }
  return undefined;
}

function endOfNext(mark: string, text: string, from: number): number | undefined {
  const found = text.indexOf(mark, from);
  return found === -1 ? undefined : found + mark.length;
}

function beginsLine(text: string, offset: number): boolean {
  return /^[\s>]*(?:[-*+] +)?$/.test(text.slice(text.lastIndexOf("\n", offset) + 1, offset));
}

/** Whether a `%%` opens a comment, and is not just two signs in a sentence. `end` is where the next one ends. */
function opensNoteComment(prose: string, start: number, end: number | undefined): boolean {
  if (beginsLine(prose, start)) return true;
  if (end === undefined) return false;
  const staysInParagraph = !/\n[ \t]*\n/.test(prose.slice(start, end));
  if (staysInParagraph) return !/^\d%%[\s.,;)].*\d%%$/s.test(prose.slice(start - 1, end));
  // A stray %% must not pair with the start of a later comment, whose text would then be public.
  const laterMarks = prose.slice(end).split("%%").length - 1;
  const nextCloses = /\S/.test(prose.charAt(end - 3)) || /^[ \t]*(?:\n|$)/.test(prose.slice(end, end + 80));
  return laterMarks % 2 === 0 && nextCloses && !/\d/.test(prose.charAt(start - 1));
}

/** Deletes a comment but keeps its line ends, so that the lines after it keep their numbers. */
function removal(text: string, { start, end }: Range): Edit {
  const spaces = /^[ \t]*/.exec(text.slice(end, end + 80))?.[0] ?? "";
  const lineEnds = text.slice(start, end).replace(/[^\n]+/g, "");
  const followsSpace = lineEnds !== "" || !/\S/.test(text.charAt(start - 1));
  return { start, end: followsSpace ? end + spaces.length : end, text: lineEnds };
}

const WARNINGS = {
  note_comment: {
    message: "Text between %% marks is taken for a comment, and is left out.",
    hint: "To publish it, put it in backticks, or write \\%\\%.",
  },
  unclosed_comment: {
    message: "This comment never ends, so the rest of the file is left out.",
    hint: "Close it. If it is no comment, put it in backticks.",
  },
  stray_comment_mark: {
    message: "This %% has no partner, so it and the text after it are public.",
    hint: "Close the comment with %%. If it is none, put it in backticks, or write \\%\\%.",
  },
};

/** Returns the body without its comments, and one warning for each kind that the author may not have meant. */
export function withoutComments({ file, body, bodyLine }: SourceDocument): { body: string; warnings: Problem[] } {
  const openings = new RegExp(OPENING, "g");
  if (body.search(openings) === -1) return { body, warnings: [] };

  const isMdx = /\.mdx$/i.test(file);
  const edits: Edit[] = [];
  const warnings = new Map<string, Problem>();
  const warn = (code: keyof typeof WARNINGS, offset: number): void => {
    if (warnings.has(code)) return;
    warnings.set(code, { code, file, line: bodyLine + lineAt(body, offset) - 1, ...WARNINGS[code] });
  };
  let prose = withCodeMasked(body, isMdx);
  for (let opening = openings.exec(prose); opening; opening = openings.exec(prose)) {
    const { 0: mark, index: start } = opening;
    let end: number | undefined;
    if (mark === "%%") {
      end = endOfNext("%%", prose, start + mark.length);
      if (!opensNoteComment(prose, start, end)) {
        warn("stray_comment_mark", start);
        continue;
      }
      if (end !== undefined) warn("note_comment", start);
    } else {
      end = mark.endsWith("#") ? endOfNext("%}", body, start + mark.length) : liquidCommentEnd(body, start);
    }
    if (end === undefined) warn("unclosed_comment", start);
    end ??= body.length;
    edits.push(removal(body, { start, end }));
    openings.lastIndex = end;
    // What seemed to be code began inside the comment, so the rest of the text must be masked again.
    if (prose[end - 1] === MASK) prose = prose.slice(0, end) + withCodeMasked(body.slice(end), isMdx);
  }
  return { body: applyEdits(body, edits), warnings: [...warnings.values()] };
}
