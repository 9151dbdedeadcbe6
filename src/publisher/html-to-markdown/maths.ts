import { type Element, isTag } from "domhandler";
import { oneLine, quote, shorten } from "../../core/text.ts";
import { TRANSPARENT } from "../html/elements.ts";
import { classMatcher, classTest, descendants, replaceElement, textContent } from "../html/tree.ts";

const isFormula = classMatcher("katex|math|arithmatex");
const hasRendererClass = classTest((classes) => /(?:^|\s)(?:katex|MathJax\w*)(?:\s|$)/.test(classes));
const isDisplayed = classMatcher("display|block");

/** Writes MathML as TeX, for a formula that does not include its source. */
function texOf(element: Element): string {
  const parts = element.children.filter(isTag).map(texOf);
  const [first = "", second = "", third = ""] = parts;
  switch (element.name) {
    case "msup":
    case "mover":
      return `${first}^{${second}}`;
    case "msub":
    case "munder":
      return `${first}_{${second}}`;
    case "msubsup":
    case "munderover":
      return `${first}_{${second}}^{${third}}`;
    case "mfrac":
      return `\\frac{${first}}{${second}}`;
    case "mroot":
      return `\\sqrt[${second}]{${first}}`;
    case "msqrt":
      return `\\sqrt{${parts.join(" ")}}`;
    case "mtr":
      return parts.join(" & ");
    case "mtable":
      return `\\begin{matrix} ${parts.join(" \\\\ ")} \\end{matrix}`;
    default:
      return parts.length > 0 ? parts.join(" ") : textContent(element).trim();
  }
}

function sourceOf(element: Element): { tex: string; isBlock: boolean } | undefined {
  const { name, attribs } = element;
  if (name === "script") {
    const [text] = element.children;
    return attribs.type?.startsWith("math/tex") && text && "data" in text
      ? { tex: text.data, isBlock: attribs.type.includes("display") }
      : undefined;
  }
  if (name !== "math" && name !== "mjx-container" && !isFormula(element)) return undefined;
  if (name === "img") return attribs.alt ? { tex: attribs.alt, isBlock: false } : undefined;
  const [, inline, block, dollars] =
    /^\s*(?:\(\d+\)\S?\s*)?(?:\\\(([\s\S]*)\\\)|\\\[([\s\S]*)\\\]|\$\$([\s\S]*)\$\$)\s*$/.exec(textContent(element)) ??
    [];
  if (inline ?? block ?? dollars) return { tex: inline ?? block ?? dollars ?? "", isBlock: inline === undefined };
  const inside = [element, ...descendants(element)];
  const [math, ...others] = inside.filter((part) => part.name === "math");
  // A class called math may be on a whole article.
  if (!math || others.length > 0 || inside.some((part) => /^(?:p|h[1-6])$/.test(part.name))) return undefined;
  const annotation = inside.find((part) => part.name === "annotation" && /tex/i.test(part.attribs.encoding ?? ""));
  return {
    tex: annotation ? textContent(annotation) : (math.attribs.alttext ?? texOf(math)),
    isBlock: math.attribs.display === "block" || isDisplayed(element),
  };
}

/** A drawn formula names each of its glyphs by its code point. */
function glyphsOf(formula: Element): string {
  const codes = descendants(formula).map(
    ({ attribs }) => attribs["data-c"] ?? /\bmjx-c([\dA-F]+)\b/.exec(attribs.class ?? "")?.[1],
  );
  const points = codes.map((code) => Number.parseInt(code ?? "", 16)).filter((point) => point <= 0x10ffff);
  return points
    .map((point) => String.fromCodePoint(point))
    .join("")
    .normalize("NFKC");
}

/** Gives what there is of a formula that was drawn with no source. It returns a sentence if that loses the formula's structure. */
function describeDrawnFormula(formula: Element): string | undefined {
  const { name } = formula;
  if (name !== "mjx-container" && !hasRendererClass(formula)) return undefined;
  const parts = [formula, ...descendants(formula)];
  const tex = parts.map((part) => part.attribs["data-latex"] ?? part.attribs["data-tex"]).find(Boolean);
  const spoken = parts
    .map((part) => part.attribs["aria-label"] ?? (part.name === "title" ? textContent(part) : ""))
    .find(Boolean);
  const symbols = oneLine(glyphsOf(formula) || textContent(formula));
  if (tex) replaceElement(formula, "foyer-inline", `$${oneLine(tex)}$`);
  else replaceElement(formula, TRANSPARENT, spoken ?? (symbols && `(formula: ${symbols})`));
  if (tex || spoken || (!symbols && name !== "mjx-container")) return undefined;
  return `The formula ${quote(shorten(symbols, 40))} has no source, so the copy has only its symbols.`;
}

/** Replaces a formula with its TeX, since renderers put each one on the page in two or three forms. It returns any loss. */
export function normalizeFormula(element: Element): string | undefined {
  const source = sourceOf(element);
  if (!source) return describeDrawnFormula(element);
  if (source.isBlock) replaceElement(element, "foyer-block", `$$\n${source.tex.trim().replace(/\n\s*\n/g, "\n")}\n$$`);
  else replaceElement(element, "foyer-inline", `$${oneLine(source.tex)}$`);
  return undefined;
}
