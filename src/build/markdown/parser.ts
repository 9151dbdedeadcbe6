import type { Nodes, Root } from "mdast";
import { type MdastVisitorContext, markdownToHtml, markdownToMdast } from "satteri";

// The only module that knows which Markdown library is in use.

// Heading attributes stay off: they would swallow the end of "GET /users/{id}".
const FEATURES = { gfm: true, frontmatter: false };

export type TreeEditor = Pick<
  MdastVisitorContext,
  "parent" | "replaceNode" | "setProperty" | "prependChild" | "textContent"
>;

export function parseMarkdown(source: string): Root {
  return markdownToMdast(source, { features: FEATURES }) as Root;
}

/** Renders HTML. `edit` first gets the nodes of the given types, in document order, and may change them. */
export function markdownAsHtml<Type extends Nodes["type"]>(
  source: string,
  types: readonly Type[],
  edit: (nodes: Extract<Nodes, { type: Type }>[], editor: TreeEditor) => void,
): string {
  const nodes: Extract<Nodes, { type: Type }>[] = [];
  const collectors = Object.fromEntries(
    types.map((type) => [type, (node: (typeof nodes)[number]) => void nodes.push(node)]),
  );
  const plugin = {
    name: "foyer",
    options: { position: true },
    ...collectors,
    after: (_root: unknown, editor: TreeEditor): void => edit(nodes, editor),
  };
  return markdownToHtml(source, { features: { ...FEATURES, smartPunctuation: true }, mdastPlugins: [plugin] }).html;
}

export function rangeOf(node: Pick<Nodes, "position">): { start: number; end: number } {
  return { start: node.position?.start.offset ?? 0, end: node.position?.end.offset ?? 0 };
}
