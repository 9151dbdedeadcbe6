import { childOf, isObject, type JsonObject } from "../../core/json.ts";
import { Failure } from "../../core/problem.ts";
import { suggest } from "../../core/suggest.ts";
import { unseenRanges } from "../html/elements.ts";
import type { Template } from "../template/parse.ts";
import { renderTemplate } from "../template/render.ts";
import { resolveCss, resolveMarkup } from "./markup.ts";
import { type LinkContext, Resolver, Trace } from "./resolver.ts";
import { fileOf, type PagePlan } from "./routes.ts";

/** A template rendered for one page. */
export interface Filled {
  /** With its slots still open. */
  readonly html: string;
  readonly css: string;
  readonly resolver: Resolver;
  /** What a visitor sees of the entry: the fields that are printed whole, and whether its text is. */
  shown(): { readonly fields: readonly string[]; readonly slot: boolean };
}

export interface FillContext extends LinkContext {
  /** The file of each data name that could not be read. */
  readonly brokenData: ReadonlyMap<string, string>;
}

export function fill(template: Template, scope: JsonObject, plan: PagePlan, context: FillContext): Filled {
  const { html, reads, parts, lineAt } = renderTemplate(template, scope);
  const trace = new Trace();
  for (const [{ line }, [root = "", name]] of reads) {
    const known = childOf(scope, root);
    if (!["data", "collections"].includes(root) || !name || !isObject(known) || Object.hasOwn(known, name)) continue;
    const broken = root === "data" && context.brokenData.get(name);
    if (broken)
      throw new Failure({
        code: "broken_dependency",
        file: fileOf(plan),
        message: `It shows ${broken}, which is broken.`,
        hint: "Fix that file.",
      });
    const message = `There is no ${root}.${name}, so this shows nothing.`;
    trace.warnings.push({
      code: "unknown_name",
      file: template.file,
      line,
      message,
      hint: suggest(name, Object.keys(known)),
    });
  }
  const resolver = new Resolver(context, template.file, plan.url, trace);
  const resolved = { html: resolveMarkup(html, resolver, lineAt), css: resolveCss(template.css, resolver) };
  if (trace.errors.length > 0) throw new Failure(trace.errors);
  trace.warnings.push(...template.warnings);

  const shown: Filled["shown"] = () => {
    const unseen = unseenRanges(html);
    const seen = parts.filter(
      (part) => part.node.kind !== "text" && !unseen.some(({ start, end }) => start <= part.start && part.start < end),
    );
    const fields = seen.flatMap(({ node }) => {
      const [root, name = "", ...deeper] = reads.get(node) ?? [];
      return deeper.length === 0 && (root === "entry" || root === "page") ? [name] : [];
    });
    return { fields, slot: seen.some(({ node }) => node.kind === "slot") };
  };
  return { ...resolved, resolver, shown };
}
