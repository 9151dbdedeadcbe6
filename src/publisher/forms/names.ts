const MAX_NAME_LENGTH = 40;

/** Writes words as lowercase ASCII joined by `_`. It is empty if they have no such letter. */
export function snakeCase(text: string): string {
  const plain = text
    .normalize("NFKD")
    .replace(/[\p{M}'’]/gu, "")
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ");
  const name = plain
    .toLowerCase()
    .replaceAll("ß", "ss")
    .replace(/[^a-z0-9]+/g, "_")
    .replace(/^[^a-z]+/, "");
  return name.slice(0, MAX_NAME_LENGTH).replace(/_$/, "");
}

/** Numbers a name if it is taken, and marks the result as taken. */
export function claimName(name: string, taken: Set<string>): string {
  let free = name;
  for (let number = 2; taken.has(free); number++) free = `${name}_${number}`;
  taken.add(free);
  return free;
}
