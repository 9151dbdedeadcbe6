import type { Blockquote } from "mdast";
import type { TreeEditor } from "./parser.ts";

/** `[!kind]`, then Obsidian's `-` for a folded alert or `+` for an unfolded one, then the title or the line's end. */
const MARKER = /^\[!([a-z][\w-]*)(?:\|[^\]\n]*)?\]([+-]?)[ \t]*(\n?)/i;
const TITLE_CLASS = "markdown-alert-title";

/** Renders a quote that begins with `[!NOTE]` or the like as an alert. A title is a paragraph of its own by now. */
export function renderAlert(node: Blockquote, editor: TreeEditor): void {
  const [paragraph] = node.children;
  if (paragraph?.type !== "paragraph") return;
  const [first, second] = paragraph.children;
  if (first?.type !== "text") return;
  const [marker, name, fold, lineEnd] = MARKER.exec(first.value) ?? [];
  if (!marker || !name) return;

  const kind = name.toLowerCase();
  const label = kind.charAt(0).toUpperCase() + kind.slice(1);
  const rest = first.value.slice(marker.length);
  const titleTag = fold ? "summary" : "p";
  if (lineEnd || (!rest && second?.type === "break")) {
    editor.setProperty(first, "value", rest);
    editor.prependChild(node, { type: "html", value: `<${titleTag} class="${TITLE_CLASS}">${label}</${titleTag}>` });
  } else {
    editor.setProperty(first, "value", rest || (second ? "" : label));
    editor.setProperty(paragraph, "data", { hName: titleTag, hProperties: { className: [TITLE_CLASS] } });
  }
  editor.setProperty(node, "data", {
    hName: fold ? "details" : "blockquote",
    hProperties: { className: [`markdown-alert-${kind}`], open: fold === "+" },
  });
}
