/** Whether the text is these parts in order, with any text between one and the next. */
export function fitsParts(text: string, [start = "", ...middle]: readonly string[]): boolean {
  const end = middle.pop();
  if (end === undefined) return text === start;
  if (!text.startsWith(start)) return false;
  let position = start.length;
  for (const part of middle) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.slice(position).endsWith(end);
}
