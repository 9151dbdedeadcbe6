import type { Problem } from "../../../core/problem.ts";
import { lineAt } from "../../../core/text.ts";
import type { SourceDocument } from "../../input/front-matter.ts";

const WELL_FORMED_TAG = /^<[\w-]+(?:\s+[a-z_:][\w.:-]*(?:\s*=\s*(?:[^\s"'=<>`]+|'[^']*'|"[^"]*"))?)*\s*\/?>/i;

/** Warns of tags in a Markdown file that were not read as their author meant. `html` is the file as rendered. */
export function findUnreadTags(
  { file, body, bodyLine }: SourceDocument,
  html: string,
  components: readonly string[],
): Problem[] {
  const mayHaveComponents = components.length > 0 && !/\.mdx$/i.test(file);
  if (!mayHaveComponents && !html.includes("&lt;mira-")) return [];
  const outsideCode = html.replace(/<code[\s>].*?<\/code>/gs, "");
  return [...body.matchAll(/(?<![\\`])<(mira-[a-z]+|[A-Z]\w*)/g)].flatMap(({ 1: name = "", index }): Problem[] => {
    const problem = (message: string, hint: string): Problem[] => [
      { code: "unread_tag", file, line: bodyLine + lineAt(body, index) - 1, message, hint },
    ];
    if (mayHaveComponents && components.includes(name) && outsideCode.includes(`<${name}`))
      return problem(`<${name}> is a component, and only MDX has those.`, "Rename the file to .mdx.");
    const isText =
      name.startsWith("mira-") &&
      outsideCode.includes(`&lt;${name}`) &&
      !WELL_FORMED_TAG.test(body.slice(index, index + 2000));
    return isText
      ? problem(
          `This <${name}> is not a whole tag, so the page shows it as text.`,
          'Use straight quotes ("), and end it with />.',
        )
      : [];
  });
}
