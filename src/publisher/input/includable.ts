/** The text of a file that a page includes, or why it may not be included. */
export type Includable =
  { readonly text: string; readonly firstLine: number } | { readonly refusal: string; readonly hint: string };

export const MARKDOWN_NAME = /\.(?:mdx?|markdown)$/i;
