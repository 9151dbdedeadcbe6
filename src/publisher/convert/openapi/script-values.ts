import { type AnyNode, type CallExpression, parse } from "acorn";
import { childOf, type Json } from "../../../core/json.ts";

// Foyer runs no script. This reads the values that a script spells out, which is how API viewers are set up.

/** A call of a function, or an assignment to a property, which counts as a call with one argument. */
export interface Call {
  /** With its object, as in `Redoc.init`. */
  readonly name: string;
  /** Each is undefined if only running the script could tell. An element stands as its selector. */
  readonly values: readonly (Json | undefined)[];
}

/** Variables can refer to each other, so that a few lines stand for billions of values. */
const MAX_STEPS = 1_000_000;
const MAX_DEPTH = 200;
const MAX_TEXT_LENGTH = 4096;

function isNode(value: unknown): value is AnyNode {
  return typeof value === "object" && value !== null && "type" in value && "start" in value;
}

function nodesOf(script: string): AnyNode[] {
  const nodes: AnyNode[] = [];
  try {
    nodes.push(
      parse(script, { ecmaVersion: "latest", allowImportExportEverywhere: true, allowAwaitOutsideFunction: true }),
    );
  } catch {
    // A browser would not run it either.
  }
  for (const node of nodes) {
    for (const child of Object.values(node).flat()) if (isNode(child)) nodes.push(child);
  }
  return nodes;
}

function nameOf(node: AnyNode): string {
  if (node.type === "Identifier") return node.name;
  if (node.type !== "MemberExpression" || node.computed) return "?";
  return `${nameOf(node.object)}.${nameOf(node.property)}`.replace(/^window\./, "");
}

class Evaluator {
  readonly #variables = new Map<string, AnyNode>();
  #steps = 0;

  constructor(nodes: readonly AnyNode[]) {
    for (const node of nodes) {
      if (node.type === "VariableDeclarator" && node.init) this.#declare(node.id, node.init);
      if (node.type === "AssignmentExpression" && node.operator === "=") this.#declare(node.left, node.right);
    }
  }

  valueOf(node: AnyNode | null | undefined, depth = 0): Json | undefined {
    if (!node || depth > MAX_DEPTH || ++this.#steps > MAX_STEPS) return undefined;
    const inner = (child: AnyNode | null | undefined): Json | undefined => this.valueOf(child, depth + 1);
    switch (node.type) {
      case "Literal":
        return node.regex || node.bigint ? node.raw : (node.value as Json);
      case "UnaryExpression": {
        const value = inner(node.argument);
        if (typeof value !== "number") return undefined;
        return node.operator === "!" ? !value : node.operator === "-" ? -value : undefined;
      }
      case "ArrayExpression":
        return node.elements.map((element) => inner(element) ?? null);
      case "ObjectExpression":
        return Object.fromEntries(
          node.properties.flatMap((property) => {
            if (property.type !== "Property" || property.computed) return [];
            return [
              [property.key.type === "Identifier" ? property.key.name : inner(property.key), inner(property.value)],
            ];
          }),
        );
      case "TemplateLiteral":
        return joined(
          node.quasis.flatMap((quasi, index) => [quasi.value.cooked, quasi.tail ? "" : inner(node.expressions[index])]),
        );
      case "BinaryExpression":
        return node.operator === "+" ? joined([inner(node.left), inner(node.right)]) : undefined;
      case "LogicalExpression":
        return inner(node.left) || inner(node.right);
      case "Identifier":
        return inner(this.#variables.get(node.name));
      case "MemberExpression":
        if (nameOf(node) === "location.origin") return "";
        return inner(this.#variables.get(nameOf(node))) ?? childOf(inner(node.object), nameOf(node.property));
      case "CallExpression":
        return resultOf(node, inner(node.arguments[0]));
      default:
        return undefined;
    }
  }

  #declare(target: AnyNode, value: AnyNode): void {
    if (!this.#variables.has(nameOf(target))) this.#variables.set(nameOf(target), value);
  }
}

function joined(parts: readonly (Json | undefined)[]): string | undefined {
  if (!parts.every((part) => typeof part === "string")) return undefined;
  // A template with nothing put into it may be a whole document.
  return parts.length === 2 && parts[1] === "" ? parts[0] : parts.join("").slice(0, MAX_TEXT_LENGTH);
}

function resultOf({ callee }: CallExpression, argument: Json | undefined): Json | undefined {
  const name = nameOf(callee);
  if (name === "document.getElementById" && typeof argument === "string") return `#${argument}`;
  // A document may be given as text or as an object, so parsing or writing it changes nothing here.
  return ["document.querySelector", "JSON.parse", "JSON.stringify"].includes(name) ? argument : undefined;
}

/** Finds the calls whose names match, in scripts that share their variables. */
export function callsIn(scripts: readonly string[], names: RegExp): Call[] {
  const nodes = scripts.flatMap(nodesOf);
  const evaluator = new Evaluator(nodes);
  const callOf = (target: AnyNode, operands: readonly AnyNode[]): Call[] => {
    const name = nameOf(target);
    return names.test(name) ? [{ name, values: operands.map((operand) => evaluator.valueOf(operand)) }] : [];
  };
  return nodes.flatMap((node) => {
    if (node.type === "CallExpression" || node.type === "NewExpression") return callOf(node.callee, node.arguments);
    return node.type === "AssignmentExpression" ? callOf(node.left, [node.right]) : [];
  });
}
