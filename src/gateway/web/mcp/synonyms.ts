// APIs use a few verbs, short forms and trade words. Each has here the other words that people use for it.

const VERBS: Readonly<Record<string, string>> = {
  create: "add new make open start set generate write publish file leave register cut",
  post: "create add new upload",
  add: "create new put give attach apply invite log",
  get: "show read view see fetch download",
  list: "show see all",
  all: "list",
  search: "find look",
  edit: "update change modify set fix correct close reopen rename assign",
  update: "edit change modify set fix correct rename",
  delete: "remove drop erase rid kick revoke stop clear",
  remove: "delete drop take",
  cancel: "stop abort",
  dispatch: "trigger run",
  migrate: "import",
  transfer: "hand move",
};

const SYNONYMS: Readonly<Record<string, string>> = {
  ...VERBS,
  subscription: "watch subscribe",
  current: "logged signed",
  authenticated: "logged signed",
  latest: "newest last recent",
  repo: "repository project",
  repository: "repo project",
  org: "organization company",
  organization: "org company",
  user: "account",
  member: "belongs someone people",
  collaborator: "access",
  issue: "bug ticket",
  pull: "pr",
  review: "approve",
  hook: "webhook",
  webhook: "hook",
  avatar: "picture photo logo",
  archive: "zip tarball",
  attachment: "attach upload file",
  revisions: "history",
  deadline: "due",
  time: "hours minutes",
  status: "checks ci",
  contents: "file folder",
  reaction: "react emoji",
};

/** The words that people use for those of a text, and that it lacks. */
export function synonymsOf(text: string): string[] {
  const words = new Set(text.toLowerCase().split(/\W+/));
  const entries = Object.entries(SYNONYMS).filter(([word]) => words.has(word) || words.has(`${word}s`));
  return [...new Set(entries.flatMap(([, others]) => others.split(" ")))].filter((synonym) => !words.has(synonym));
}

const QUESTION = /^\s*(?:who|what|which|when|where|how|is|are|do|does|did|has|have)\b/i;
const OWN = /\b(?:my|am i|i have)\b/i;

const KNOWN_VERBS = new Set(Object.entries(VERBS).flatMap(([verb, others]) => [verb, ...others.split(" ")]));

/** A question is a read. A sentence that begins with a noun used as a verb, such as "tag this commit", makes something. */
function impliedVerb(request: string): string {
  if (QUESTION.test(request)) return "get list";
  const words = request.toLowerCase().split(/\s+/);
  return words.length > 2 && !words.some((word) => KNOWN_VERBS.has(word)) ? "create" : "";
}

/** Rewords a request as an API would: with its verb, with "current" for "my", and without ids, which name no tool. */
export function asApiWords(request: string): string {
  const withoutIds = request.replace(/(?<!\S)[#v]?\d\S*/g, " ").trim() || request;
  return [withoutIds, impliedVerb(request), OWN.test(request) && "current"].filter(Boolean).join(" ");
}
