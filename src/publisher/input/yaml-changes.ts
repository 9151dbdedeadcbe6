import { COLLECTION_STYLE, EVENT_ID, type Event, parseEvents, SCALAR_STYLE, type ScalarEvent } from "js-yaml";
import type { Problem } from "../../core/problem.ts";
import { lineAt, mention } from "../../core/text.ts";
import { parseYaml } from "../../core/yaml.ts";

// Finds valid YAML that says something other than what its author most likely meant.

/** A key or a value, with where it stands. */
interface Scalar {
  readonly event: ScalarEvent;
  readonly written: string;
  /** The text that follows it. */
  readonly after: string;
  /** Its own key, or that of the list that it is in. */
  readonly key: string;
  readonly isKey: boolean;
  readonly parent: Collection;
  /** The event after it, which for a key begins its value. */
  readonly next: Event | undefined;
}

interface Collection {
  readonly isMapping: boolean;
  readonly isFlow: boolean;
  readonly parent?: Collection;
  key: string;
  size: number;
  hasScalars: boolean;
}

interface Source {
  readonly text: string;
  /** The keys whose numbers are known to be wanted as numbers, or are read as written. */
  readonly settledKeys: readonly string[];
}

interface Change {
  readonly offset: number;
  readonly message: string;
}

/** Says how a scalar is misread, if it is. */
type Rule = (scalar: Scalar, source: Source) => string | undefined;

const LOOK_AHEAD = 200;
/** An amount is the same with or without its final zeros. A version, a time or a code is not. */
const AMOUNT_KEY = /price|cost|amount|fee|total|rate|rating|weight|order|priority|^(?:lat|lon|lng)/i;

function isEmpty(event: Event | undefined): boolean {
  return event?.type === EVENT_ID.SCALAR && event.style === SCALAR_STYLE.PLAIN && event.valueEnd <= event.valueStart;
}

function isPlain({ event }: Scalar): boolean {
  return event.style === SCALAR_STYLE.PLAIN && event.tagStart === -1;
}

/** A comment that is meant has a space after its #. "#1", "#fff" and "Flat # 4" are part of the value. */
const cutByComment: Rule = (scalar) => {
  const { written, after, isKey, next } = scalar;
  if (isKey) {
    const lost = isEmpty(next) ? /^["']?[ \t]*:[ \t]+(#[^\s#].*)/.exec(after)?.[1] : undefined;
    return lost && `${mention(lost)} is read as a comment, so ${written} is empty.`;
  }
  if (!isPlain(scalar) || /^(?:true|false)$/.test(written)) return undefined;
  const pattern = /\p{L}/u.test(written) ? /^(?:[ \t]+(?=#[^\s#])| (?=# \d)|\n +(?=#\d))(.*)/ : /^[ \t]+(#[^\s#].*)/;
  const lost = pattern.exec(after)?.[1];
  return lost && `" #" begins a comment, so ${mention(lost)} is cut from ${mention(written)}.`;
};

const respeltNumber: Rule = (scalar, { settledKeys }) => {
  const { written, key } = scalar;
  if (!isPlain(scalar) || !/^[-+]?\.?\d[\w.+-]*$/.test(written) || settledKeys.includes(key)) return undefined;
  if (String(Number(written)) === written || /^\d+-\d/.test(written)) return undefined;
  if (AMOUNT_KEY.test(key) && /^-?\d+\.\d*0$/.test(written)) return undefined;
  const value = parseYaml(written, "");
  return typeof value === "number" ? `${written} is read as the number ${value}.` : undefined;
};

const droppedFirstWord: Rule = ({ event }, { text }) => {
  if (event.tagEnd - event.tagStart === 1) return 'The "!" that begins this value is read as a tag, and dropped.';
  if (event.anchorStart === -1) return undefined;
  const name = text.slice(event.anchorStart, event.anchorEnd);
  return text.includes(`*${name}`) ? undefined : `${mention(`&${name}`)} is read as an anchor, and dropped.`;
};

/** Whether this is a key between braces that has no colon, and so no value. */
function isBareKey({ after, parent, isKey, next }: Scalar): boolean {
  return parent.isFlow && isKey && isEmpty(next) && !/^["']?\s*:/.test(after);
}

const splitAtComma: Rule = (scalar) => {
  const { written, after, parent } = scalar;
  if (!parent.isFlow || !isPlain(scalar)) return undefined;
  if (isBareKey(scalar)) return `Between { and }, ${mention(written)} is read as a key with no value.`;
  const rest = /\d$/.test(written) ? /^,(?:0\d+|\d{2,3}(?=, ))/.exec(after)?.[0] : undefined;
  return rest && !parent.isMapping ? `${written}${rest} is read as two items.` : undefined;
};

const splitAtColon: Rule = (scalar) => {
  const { written, parent, isKey } = scalar;
  const list = parent.parent;
  if (!isKey || !isPlain(scalar) || !list || list.isMapping || !list.hasScalars) return undefined;
  const readsAsSentence = parent.size === 2 && /^\p{Lu}| /u.test(written) && scalar.next?.type === EVENT_ID.SCALAR;
  return readsAsSentence ? `The item that begins ${mention(`${written}:`)} is read as a key and a value.` : undefined;
};

const escapedPath: Rule = ({ event, written }) => {
  if (event.style !== SCALAR_STYLE.DOUBLE_QUOTED || !/\b[A-Z]:\\[a-z]/.test(written)) return undefined;
  return "Between double quotes, each \\ of this path and the letter after it are read as a control character.";
};

const RULES = [cutByComment, respeltNumber, droppedFirstWord, splitAtComma, splitAtColon, escapedPath];

function scalarsOf(text: string): Scalar[] {
  const events = parseEvents(text, {});
  const root: Collection = { isMapping: false, isFlow: false, key: "", size: 0, hasScalars: false };
  const scalars: Scalar[] = [];
  let parent = root;
  for (const [index, event] of events.entries()) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      parent = parent.parent ?? root;
      continue;
    }
    const isKey = parent.isMapping && parent.size % 2 === 0;
    parent.size++;
    if (event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE) {
      const isMapping = event.type === EVENT_ID.MAPPING;
      const isFlow = event.style === COLLECTION_STYLE.FLOW;
      parent = { isMapping, isFlow, parent, key: parent.key, size: 0, hasScalars: false };
    } else if (event.type === EVENT_ID.SCALAR) {
      const written = text.slice(event.valueStart, event.valueEnd);
      const after = written && text.slice(event.valueEnd, event.valueEnd + LOOK_AHEAD);
      if (isKey) parent.key = written;
      parent.hasScalars = parent !== root;
      scalars.push({ event, written, after, key: parent.key, isKey, parent, next: events[index + 1] });
    }
  }
  return scalars;
}

/** An item that is only a comment has no position of its own, so the text is searched if any list has an empty item. */
function emptiedItems(text: string, scalars: readonly Scalar[]): Change[] {
  if (!scalars.some(({ event, parent }) => !parent.isMapping && isEmpty(event))) return [];
  return [...text.matchAll(/^ *- +(#[^\s#].*)/gm)].map(({ 1: lost = "", index }) => ({
    offset: index,
    message: `${mention(lost)} is read as a comment, so this item is empty.`,
  }));
}

/** Finds each bare key that follows a real one, as in `{ days: Monday, Friday }`, and gives it with that real key. */
function cutOffParts(scalars: readonly Scalar[]): Map<Scalar, string> {
  const latestKeys = new Map<Collection, string>();
  const parts = new Map<Scalar, string>();
  for (const scalar of scalars.filter(({ isKey }) => isKey)) {
    const owner = latestKeys.get(scalar.parent);
    if (!isBareKey(scalar)) latestKeys.set(scalar.parent, scalar.written);
    else if (owner !== undefined && scalar.written) parts.set(scalar, owner);
  }
  return parts;
}

const MAX_WARNINGS = 10;

/** Warns of each value that YAML silently changes. `text` must be valid, and begin on its file's first line. */
export function yamlChanges(text: string, file: string, settledKeys: readonly string[] = []): Problem[] {
  const scalars = scalarsOf(text);
  const cutOff = cutOffParts(scalars);
  const splits = [...cutOff].map(([{ event, written }, owner]) => ({
    offset: event.valueStart,
    message: `A comma ends a value between { and }, so ${mention(written)} is cut from ${owner} and read as a key.`,
  }));
  const changes = emptiedItems(text, scalars);
  for (const scalar of scalars.filter((each) => !cutOff.has(each))) {
    const { valueStart, anchorStart, tagStart } = scalar.event;
    for (const rule of RULES) {
      const message = rule(scalar, { text, settledKeys });
      if (message) changes.push({ offset: Math.max(valueStart, anchorStart, tagStart), message });
    }
  }
  const warnings = (found: readonly Change[], code: Problem["code"], hint: string): Problem[] => {
    const unlisted = found.length - MAX_WARNINGS;
    return found.slice(0, MAX_WARNINGS).map(({ offset, message }, index) => ({
      code,
      file,
      line: lineAt(text, offset),
      message: index === MAX_WARNINGS - 1 && unlisted > 0 ? `${message} ${unlisted} more values change too.` : message,
      hint,
    }));
  };
  return [
    ...warnings(splits, "split_value", "Put quotes around the whole value, as in 'a, b', or make it a list: [a, b]."),
    ...warnings(changes, "changed_value", "To keep the value as it is written, put single quotes around it."),
  ];
}

/** Does the same for a page's front matter, if that is YAML. `header` is all of the file before its body. */
export function frontMatterChanges(header: string, file: string, fields: readonly string[]): Problem[] {
  const found = /^-{3,}(?:[ \t]*ya?ml)?[^\S\n]*\n(.*?)^(?:---+|\.\.\.)[^\S\n]*$/ims.exec(header);
  if (!found || found[0].length < header.slice(found.index).trimEnd().length) return [];
  if (
    header
      .slice(0, found.index)
      .replace(/<!--.*?-->/gs, "")
      .trim()
  )
    return [];
  // A title is read as written, and a declared field is checked against its type.
  return yamlChanges("\n".repeat(lineAt(header, found.index)) + found[1], file, ["title", "description", ...fields]);
}
