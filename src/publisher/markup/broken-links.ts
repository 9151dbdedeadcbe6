import type { Problem, SourceLocation } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import { decodePath } from "../../format/paths.ts";
import type { Target } from "./site-map.ts";

export interface LinkUse extends Target {
  readonly written: string;
  readonly location: SourceLocation;
}

/** The ids that links may point to, on each page. */
export type IdsByUrl = ReadonlyMap<string, ReadonlySet<string>>;

/** The warnings that `--strict` turns into errors. */
export const STRICT_CODES = [
  "broken_link",
  "broken_anchor",
  "broken_include",
  "missing_image",
  "missing_slot",
  "split_value",
  "unread_tag",
];

/** Fragments that need no element: the top of the page, text to highlight, a script's routes, and footnotes. */
const NEEDS_NO_ID = /^(?:$|top$|:~:|[!/]|user-content-fn)/;

export function brokenLinks(links: readonly LinkUse[], published: ReadonlySet<string>, anchors: IdsByUrl): Problem[] {
  return links.flatMap(({ path, suffix, written, location }): Problem[] => {
    const folder = path.endsWith("/") ? path : `${path}/`;
    if (!published.has(path) && !published.has(`${folder}index.html`)) {
      const message = `The link ${mention(written)} leads to nothing on this site.`;
      return [
        {
          code: "broken_link",
          ...location,
          message,
          hint: "Correct it, or give the whole address if it is elsewhere.",
        },
      ];
    }
    const id = decodePath(/#(.*)/.exec(suffix)?.[1] ?? "");
    if (NEEDS_NO_ID.test(id) || (anchors.get(folder)?.has(id) ?? true)) return [];
    const message = `The link ${mention(written)} names a section that ${folder} does not have.`;
    return [{ code: "broken_anchor", ...location, message, hint: "Use the id of one of its headings." }];
  });
}
