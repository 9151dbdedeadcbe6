const MAX_KNOWN = 10_000;
const known = new Map<string, string>();

/**
 * Returns one shared string for each tag name or list of classes, which V8 can then compare without reading its letters.
 * A cache may keep it, whereas a slice of a page would keep the whole page in memory.
 */
export function intern(text: string): string {
  const found = known.get(text);
  if (found !== undefined) return found;
  if (known.size >= MAX_KNOWN) known.clear();
  // V8 keeps one copy of each property name.
  const [shared = text] = Object.keys({ [text]: true });
  known.set(shared, shared);
  return shared;
}
