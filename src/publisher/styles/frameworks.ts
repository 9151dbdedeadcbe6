import { parseStylesheet, type Stylesheet } from "./stylesheet.ts";

// Many sites load a CSS framework from another host, where Foyer does not look. These rules stand in for the few of its
// classes that change what a page says.

const SHOWN_AT_SOME_WIDTH = ["sm", "md", "lg", "xl", "xxl"].map((width) => `[class*="d-${width}-"]`).join();
const SHOWN_BY_A_VARIANT = ["block", "flex", "inline", "grid", "table"].map((kind) => `[class*=":${kind}"]`).join();

const FRAMEWORKS = [
  {
    address: /bootstrap(?:\.min)?\.css/i,
    css: `.d-none:not(${SHOWN_AT_SOME_WIDTH}) { display: none !important }
      .text-decoration-line-through { text-decoration: line-through }`,
  },
  {
    address: /tailwind/i,
    css: `.hidden:not(${SHOWN_BY_A_VARIANT}) { display: none } .line-through { text-decoration: line-through }`,
  },
].map(({ address, css }) => ({ address, sheet: parseStylesheet(css) }));

/** Returns the stand-in for the framework that an address on another host loads, if it is a known one. */
export function frameworkAt(address: string): Stylesheet | undefined {
  if (!/^(?:https?:)?\/\//i.test(address)) return undefined;
  return FRAMEWORKS.find((framework) => framework.address.test(address))?.sheet;
}
