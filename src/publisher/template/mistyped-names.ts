import { distance } from "fastest-levenshtein";
import type { JsonObject } from "../../core/json.ts";
import type { Problem } from "../../core/problem.ts";
import { suggest } from "../../core/suggest.ts";
import { mention } from "../../core/text.ts";
import type { Template, TemplateNode } from "./parse.ts";
import type { Lookup, ReadingNode, RenderedTemplate } from "./render.ts";

/** These differ from one use of a template to the next, so a field that one use lacks may be optional. */
const VARYING_ROOTS = ["page", "entry", "props"];

type Finding = Pick<Problem, "message" | "hint">;

/** Whether two names are one slip of the fingers apart: a letter, two swapped letters, or only their case. */
function areAlike(first: string, second: string): boolean {
  const [a = "", b = ""] = [first, second].map((name) => name.toLowerCase());
  if (Math.min(a.length, b.length) < 3 || Math.abs(a.length - b.length) > 1) return a === b;
  const edits = distance(a, b);
  return edits <= 1 || (edits === 2 && [...a].sort().join() === [...b].sort().join());
}

function keysOf(objects: Iterable<JsonObject>): Set<string> {
  return new Set([...objects].flatMap((object) => Object.keys(object)));
}

/** Every name in a template's tags, and the names that its loops bind. */
function namesIn(nodes: readonly TemplateNode[]): { read: string[]; bound: string[] } {
  const flat = (node: TemplateNode): TemplateNode[] => [
    node,
    ...("body" in node ? node.body : []).flatMap(flat),
    ...(node.kind === "if" ? (node.otherwise ?? []) : []).flatMap(flat),
  ];
  const all = nodes.flatMap(flat);
  return {
    read: all.flatMap((node) => ("path" in node ? node.path : [])),
    bound: all.flatMap((node) => (node.kind === "each" ? node.name : [])),
  };
}

/**
 * Warns of each tag that shows nothing because of a mistyped name, in the template or in the values that it reads.
 * `entryFields` is given for a dynamic route, and holds each field that any entry of its collection has.
 */
export function mistypedNames(
  template: Template,
  { lookups, reads }: RenderedTemplate,
  entryFields?: () => ReadonlySet<string>,
): Problem[] {
  let names: ReturnType<typeof namesIn> | undefined;
  const findingFor = (node: ReadingNode, index: number, { having, lacking }: Lookup): Finding | undefined => {
    const name = node.path[index] ?? "";
    const written = node.path.slice(0, index + 1).join(".");
    const origin = (reads.get(node) ?? []).slice(0, index - node.path.length);
    names ??= namesIn(template.nodes);
    const { read, bound } = names;
    const unknown = (known: Iterable<string>): Finding => ({
      message: `There is no ${written}, so this shows nothing.`,
      hint: suggest(name, [...known]),
    });
    const keys = keysOf(lacking);
    if (index === 0) return unknown([...keys, ...bound]);

    // An {#if} is how a template asks about an optional field, so it needs more evidence of a mistake.
    const needsValue = node.kind !== "if" || /^(?:data|collections)\.[^.]+$/.test(written);
    const fields = origin.join() === "entry" ? entryFields?.() : undefined;
    if (needsValue && fields && !fields.has(name)) return unknown(fields);
    if (needsValue && having.size === 0 && !VARYING_ROOTS.includes(origin[0] ?? "")) return unknown(keys);

    // A name that is used elsewhere, in the template or beside the right one, is a field of its own.
    const meant = keysOf(having);
    const alike = [...keys].find((key) => areAlike(key, name) && !read.includes(key) && !meant.has(key));
    if (alike === undefined) return undefined;
    const holder = lacking.size + having.size > 1 ? `An item of ${origin.join(".")}` : origin.join(".");
    return {
      message: `${holder} has ${mention(alike)} and no ${mention(name)}, so ${written} is empty there.`,
      hint: "Spell the name the same way in both places.",
    };
  };
  return [...lookups].flatMap(([node, steps]) =>
    steps.flatMap((lookup, index): Problem[] => {
      const finding = lookup?.lacking.size ? findingFor(node, index, lookup) : undefined;
      return finding ? [{ code: "unknown_name", file: template.file, line: node.line, ...finding }] : [];
    }),
  );
}
