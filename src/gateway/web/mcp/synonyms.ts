/** APIs use a few verbs, short forms and trade words. These are other words that people use for them. */
const SYNONYMS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    create: "add new make open start set",
    post: "create add new",
    add: "create new put give",
    get: "show read view see fetch",
    list: "show see all",
    all: "list",
    search: "find look",
    edit: "update change modify set fix correct close reopen",
    update: "edit change modify set fix correct",
    delete: "remove drop erase",
    remove: "delete drop take",
    current: "logged signed",
    authenticated: "logged signed",
    repo: "repository",
    repository: "repo",
    org: "organization",
    organization: "org",
    user: "account",
    issue: "bug ticket report",
  }),
);

/** The words that people use for those of a text, and that it lacks. */
export function synonymsOf(text: string): string[] {
  const words = new Set(text.toLowerCase().split(/\W+/));
  const synonyms = new Set([...words].flatMap((word) => SYNONYMS.get(word)?.split(" ") ?? []));
  return [...synonyms].filter((synonym) => !words.has(synonym));
}
