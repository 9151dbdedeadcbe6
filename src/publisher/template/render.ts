import { childOf, isList, isObject, type Json, type JsonObject } from "../../core/json.ts";
import { Failure } from "../../core/problem.ts";
import { lineCounter } from "../../core/text.ts";
import { escapeHtml } from "../html/tags.ts";
import type { Template, TemplateNode, ValuePath } from "./parse.ts";

/** Marks a `<slot>` until the template's own links and images are resolved. No source text can contain it. */
export const SLOT = "\0";

export const MAX_OUTPUT_LENGTH = 64 * 1024 * 1024;

export type ReadingNode = TemplateNode & { readonly path: ValuePath };

/** The objects in which a tag looked for one step of its path. In a loop, there is one for each item. */
export interface Lookup {
  readonly having: Set<JsonObject>;
  readonly lacking: Set<JsonObject>;
}

export interface RenderedTemplate {
  readonly html: string;
  /** The path in the scope that each tag read. */
  readonly reads: ReadonlyMap<TemplateNode, ValuePath>;
  /** For each tag, a lookup for each step of its path. A step that met no object has none. */
  readonly lookups: ReadonlyMap<ReadingNode, readonly (Lookup | undefined)[]>;
  /** What wrote each part of the HTML, in order. */
  readonly parts: readonly { readonly start: number; readonly node: TemplateNode }[];
  /** The template's line that wrote this part of the HTML. Offsets must be asked for in rising order. */
  lineAt(offset: number): number;
}

/** A name that `{#each}` bound, with the path of the list that it came from. */
type Bindings = ReadonlyMap<string, { readonly value: Json; readonly origin: ValuePath }>;

function isTruthy(value: Json | undefined): boolean {
  return isList(value) ? value.length > 0 : Boolean(value);
}

/** A number forgets its final zeros, so an amount of 37.50 has to be given them again. */
function withCents(amount: number): string {
  return String(amount).replace(/\.\d$/, "$&0");
}

function printed(value: Json, isMoney: boolean): string {
  if (typeof value === "string") return value.replaceAll(SLOT, "");
  return isMoney && typeof value === "number" ? withCents(value) : JSON.stringify(value);
}

export function renderTemplate(template: Template, scope: JsonObject): RenderedTemplate {
  let html = "";
  const reads = new Map<TemplateNode, ValuePath>();
  const written: { start: number; node: TemplateNode }[] = [];
  const lookups = new Map<ReadingNode, (Lookup | undefined)[]>();

  const lookUp = (node: ReadingNode, index: number, holder: Json | undefined): Json | undefined => {
    const step = node.path[index] ?? "";
    if (!isObject(holder)) return step === "length" && isList(holder) ? holder.length : childOf(holder, step);
    const steps = lookups.get(node) ?? [];
    lookups.set(node, steps);
    steps[index] ??= { having: new Set(), lacking: new Set() };
    steps[index][Object.hasOwn(holder, step) ? "having" : "lacking"].add(holder);
    return childOf(holder, step);
  };
  const read = (node: ReadingNode, bindings: Bindings): Json | undefined => {
    const [name = "", ...steps] = node.path;
    const bound = bindings.get(name);
    if (!reads.has(node)) reads.set(node, [...(bound?.origin ?? [name]), ...steps]);
    return steps.reduce(
      (value, _step, index) => lookUp(node, index + 1, value),
      bound ? bound.value : lookUp(node, 0, scope),
    );
  };
  const write = (node: TemplateNode, text: string): void => {
    written.push({ start: html.length, node });
    html += text;
    if (html.length <= MAX_OUTPUT_LENGTH) return;
    const message = "The page grows past 64 MB.";
    const hint = "Check for loops inside loops.";
    throw new Failure({ code: "page_too_large", file: template.file, line: node.line, message, hint });
  };
  const renderAll = (nodes: readonly TemplateNode[], bindings: Bindings): void => {
    for (const node of nodes) {
      if (node.kind === "text") write(node, node.text);
      else if (node.kind === "slot") write(node, SLOT);
      else if (node.kind === "if") {
        renderAll(isTruthy(read(node, bindings)) === node.negated ? (node.otherwise ?? []) : node.body, bindings);
      } else if (node.kind === "print") {
        const text = printed(read(node, bindings) ?? "", node.money);
        write(node, node.unsafe ? text : escapeHtml(text));
      } else {
        const list = read(node, bindings);
        const origin = reads.get(node) ?? [];
        for (const value of isList(list) ? list : [])
          renderAll(node.body, new Map(bindings).set(node.name, { value, origin }));
      }
    }
  };
  renderAll(template.nodes, new Map());

  let current = 0;
  // A counter only moves forward, so each series of offsets needs its own.
  const lineInHtml = lineCounter(html);
  const lineOfPart = lineCounter(html);
  return {
    html,
    reads,
    lookups,
    parts: written,
    lineAt: (offset) => {
      while ((written[current + 1]?.start ?? Number.POSITIVE_INFINITY) <= offset) current++;
      const part = written[current];
      if (part?.node.kind !== "text") return part?.node.line ?? 1;
      return part.node.line + lineInHtml(offset) - lineOfPart(part.start);
    },
  };
}
