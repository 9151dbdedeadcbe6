import type { PlainDocument } from "../../markdown/dialects/rewrite.ts";
import { watchedMap } from "../../markup/watched-map.ts";
import type { Task } from "../../threads/task.ts";
import { type Body, type MarkdownContext, markdownConverter } from "./converter.ts";

/** What all of a site's texts are converted with. */
export type SharedContext = Omit<MarkdownContext, "assets">;

export interface MarkdownInput extends Pick<MarkdownContext, "assets"> {
  readonly document: PlainDocument;
  readonly url: string;
}

export interface MarkdownOutput {
  readonly body: Body;
  /** What was looked up in the site's map. */
  readonly mapKeys: readonly string[];
}

export function convertMarkdown({ document, url, assets }: MarkdownInput, context: SharedContext): MarkdownOutput {
  const keys = new Set<string>();
  const body = markdownConverter.convert(document, url, { assets, ...context, map: watchedMap(context.map, keys) });
  return { body, mapKeys: [...keys] };
}

export const markdownTask: Task<SharedContext, MarkdownInput, MarkdownOutput> = {
  name: "markdown",
  start: (context) => (input) => convertMarkdown(input, context),
  sizeOf: ({ document }) => document.body.length,
};
