import { type Element, isTag } from "domhandler";
import { oneLine } from "../../core/text.ts";
import { classMatcher, descendants, replaceElement, textContent } from "../html/tree.ts";

const isFormula = classMatcher("katex|math|arithmatex");
const isDisplayed = classMatcher("display|block");

/** TeX for MathML that carries none of its own. */
function texOf(element: Element): string {
  const parts = element.children.filter(isTag).map(texOf);
  const [a = "", b = "", c = ""] = parts;
  const forms: Record<string, string> = {
    ...{ msup: `${a}^{${b}}`, mover: `${a}^{${b}}`, msub: `${a}_{${b}}`, munder: `${a}_{${b}}` },
    ...{
      msubsup: `${a}_{${b}}^{${c}}`,
      munderover: `${a}_{${b}}^{${c}}`,
      mfrac: `\\frac{${a}}{${b}}`,
      mroot: `\\sqrt[${b}]{${a}}`,
    },
    ...{
      msqrt: `\\sqrt{${parts.join(" ")}}`,
      mtr: parts.join(" & "),
      mtable: `\\begin{matrix} ${parts.join(" \\\\ ")} \\end{matrix}`,
    },
  };
  return Object.hasOwn(forms, element.name)
    ? (forms[element.name] ?? "")
    : parts.length > 0
      ? parts.join(" ")
      : textContent(element).trim();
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

/** Puts TeX in the place of a formula, which renderers give two or three times over. */
export function normalizeFormula(element: Element): void {
  const source = sourceOf(element);
  if (source?.isBlock) replaceElement(element, "foyer-block", `$$\n${source.tex.trim().replace(/\n\s*\n/g, "\n")}\n$$`);
  else if (source) replaceElement(element, "foyer-inline", `$${oneLine(source.tex)}$`);
}
