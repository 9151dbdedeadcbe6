// Writes pieces of Markdown, escaped so that no text or address is read as markup.

/** Escapes only what would otherwise be read as markup, since an agent pays for every backslash. */
export function escapeInline(text: string): string {
  return text.replace(
    /[`*[\]~]|\\(?![\p{L}\p{N}])|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|<(?=[a-z!/?])|&(?=#?\w+;)|\{(?=\s*#)/giu,
    "\\$&",
  );
}

/** Keeps lines of inline text from starting a heading, a list, a quote or a rule. */
export function escapeLineStarts(text: string): string {
  return text
    .replace(/^(?=#{1,6}(?: |$)|[-+](?: |$)|>|[-=|][-=|: ]*$)/gm, "\\")
    .replace(/^(\d{1,9})(?=[.)](?: |$))/gm, "$1\\");
}

/** Writes the part of a link that goes between its round brackets. */
export function linkTarget(url: string, title?: string | null): string {
  const address = url.replace(/[\s()<>|\\]/g, (found) =>
    found === "(" ? "%28" : found === ")" ? "%29" : encodeURIComponent(found),
  );
  return title ? `${address} "${title.replace(/["\\|]/g, "\\$&").replace(/\s+/g, " ")}"` : address;
}

function longestRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

export function codeSpan(code: string): string {
  const ticks = "`".repeat(longestRun(code) + 1);
  const padding = /^`|`$/.test(code) ? " " : "";
  return `${ticks}${padding}${code}${padding}${ticks}`;
}

export function codeBlock(code: string, language: string): string {
  const fence = "`".repeat(Math.max(3, longestRun(code) + 1));
  return `${fence}${language}\n${code}\n${fence}`;
}

/** Indents a block under a marker such as `- `. */
export function hangingIndent(marker: string, block: string): string {
  return marker + block.replace(/\n(?!\n)/g, `\n${" ".repeat(marker.length)}`);
}
