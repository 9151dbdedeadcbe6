import type { Nodes, Root } from "mdast";
import {
  createMdastHandle,
  dropHandle,
  MdastReader,
  type MdastVisitorContext,
  markdownToHtml,
  markdownToMdast,
  serializeHandle,
} from "satteri";

// The only module that knows which Markdown library is in use.

// Heading attributes stay off: they would swallow the end of "GET /users/{id}".
const FEATURES = { gfm: true, frontmatter: false };
const FEATURES_FOR_HTML = { ...FEATURES, smartPunctuation: true };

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
  return markdownToHtml(source, { features: FEATURES_FOR_HTML, mdastPlugins: [plugin] }).html;
}

export function rangeOf(node: Pick<Nodes, "position">): { start: number; end: number } {
  return { start: node.position?.start.offset ?? 0, end: node.position?.end.offset ?? 0 };
}

export interface TextVisitor {
  /** `kind` is set for the text of a code block or a link. */
  text(text: string, kind?: "code" | "link"): void;
  html(html: string): void;
  link(url: string): void;
  /** Called at the start of a top-level heading or paragraph, with its offset in the source. */
  openBlock(start: number, isHeading: boolean): void;
  closeBlock(): void;
}

// The parser's numbers for its node types, and where its nodes keep their fields.
const NODE = {
  paragraph: 1,
  heading: 2,
  html: 7,
  code: 8,
  text: 10,
  emphasis: 11,
  strong: 12,
  inlineCode: 13,
  link: 15,
  image: 16,
  linkReference: 17,
  table: 21,
  delete: 24,
} as const;
const FIELD = { value: 0, url: 0, code: 16, alt: 8, title: 16 } as const;
const WITHIN_LINE = new Set<number>([NODE.emphasis, NODE.strong, NODE.delete, NODE.link, NODE.linkReference]);

/**
 * Visits the text of a Markdown source in order. It reads the parser's own buffer, at a third of the cost of a tree.
 */
export function visitText(source: string, visitor: TextVisitor): void {
  const handle = createMdastHandle(source, FEATURES, true);
  const tree = new MdastReader(serializeHandle(handle));
  dropHandle(handle);
  // This uses a stack and not recursion, because quotes can nest deeper than calls can.
  const pending: number[] = [];
  for (const block of tree.getChildIds(0)) {
    const blockType = tree.getNodeType(block);
    const hasOwnText = blockType === NODE.heading || blockType === NODE.paragraph;
    if (hasOwnText) visitor.openBlock(tree.getPosition(block)?.start.offset ?? 0, blockType === NODE.heading);
    // The nodes above this height of the stack are inside a link.
    let linkHeight = Infinity;
    for (let node: number | undefined = block; node !== undefined; node = pending.pop()) {
      if (pending.length < linkHeight) linkHeight = Infinity;
      const type = tree.getNodeType(node);
      if (type === NODE.text || type === NODE.inlineCode)
        visitor.text(tree.fieldString(node, FIELD.value), linkHeight === Infinity ? undefined : "link");
      else if (type === NODE.code) visitor.text(` ${tree.fieldString(node, FIELD.code)}`, "code");
      else if (type === NODE.image)
        visitor.text(` ${tree.fieldString(node, FIELD.alt)} ${tree.fieldString(node, FIELD.title)} `);
      else if (type === NODE.html) visitor.html(`${node === block ? " " : ""}${tree.fieldString(node, FIELD.value)}`);
      else {
        if (type === NODE.link) visitor.link(tree.fieldString(node, FIELD.url));
        if (type === NODE.link || type === NODE.linkReference) linkHeight = pending.length;
        if (!WITHIN_LINE.has(type)) visitor.text(" ");
        tree.pushChildIds(node, pending);
      }
    }
    if (hasOwnText) visitor.closeBlock();
  }
}

export type BlockCounts = Record<"code" | "table" | "heading", number>;

/** Counts a source's code blocks, tables and headings, at any depth. Like `visitText`, it makes no tree. */
export function countBlocks(source: string): BlockCounts {
  const handle = createMdastHandle(source, FEATURES, false);
  const tree = new MdastReader(serializeHandle(handle));
  dropHandle(handle);
  const counts = { code: 0, table: 0, heading: 0 };
  const pending = [0];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    const type = tree.getNodeType(node);
    if (type === NODE.code) counts.code++;
    else if (type === NODE.table) counts.table++;
    else if (type === NODE.heading) counts.heading++;
    else if (type !== NODE.paragraph) tree.pushChildIds(node, pending);
  }
  return counts;
}
