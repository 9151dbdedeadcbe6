import { dedent } from "../../core/text.ts";

/** `<mira-code>`, whose content is literal. It captures the attributes, the content and any closing tag. */
export const CODE_ELEMENT = String.raw`<mira-code(\s[^<>]*)?>([^]*?)(</mira-code\s*>|(?![^]))`;

export function readCodeElement(attributes: string, content: string): { language: string; code: string } {
  // A project may wrap it in {#raw}, which is not needed here.
  const literal = /^\s*\{#raw\}(.*)\{\/raw\}\s*$/s.exec(content)?.[1] ?? content;
  return {
    language: /\slang=["']?([\w+#.-]+)/.exec(attributes)?.[1] ?? "",
    code: dedent(literal.replace(/^\s*\n/, "").trimEnd()),
  };
}
