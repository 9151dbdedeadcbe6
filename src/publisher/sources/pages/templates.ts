import { Failure } from "../../../core/problem.ts";
import { suggest } from "../../../core/suggest.ts";
import { mention } from "../../../core/text.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { locationOfKey, parseDocument, type SourceDocument } from "../../input/front-matter.ts";
import type { Findings } from "../../site/findings.ts";
import { parseTemplate, type Template } from "../../template/parse.ts";
import { findTemplate, type Templates, templateNames } from "../../template/templates.ts";
import { sourceFiles, stemOf } from "../common/source-files.ts";

export function loadTemplates(folder: string, files: ProjectFiles, findings: Findings): Templates {
  const byName = new Map<string, Template | undefined>();
  const documents: SourceDocument[] = [];
  for (const file of sourceFiles(files, findings, folder, /^[^/]+\/[^/]+\.mira$/i)) {
    const template = findings.attempt(file, () => {
      const document = files.memoizeForFile("document", file, () => parseDocument(files.text(file), file));
      documents.push(document);
      return parseTemplate(document);
    });
    byName.set(stemOf(file), template);
  }
  return { folder, byName, documents };
}

/** Chooses a page's layout. The first of its documents that has a `layout` key decides. */
export function chooseLayout(layouts: Templates, documents: readonly SourceDocument[]): Template | "none" | "built_in" {
  const chooser = documents.find(({ meta }) => meta.layout !== undefined);
  const choice = chooser ? chooser.meta.layout : "default";
  if (choice === false || choice === null) return "none";
  const name = String(choice);
  const location = chooser ? locationOfKey(chooser, "layout") : { file: documents[0]?.file };
  const template = findTemplate(layouts, name, location);
  if (template) return template;
  if (name === "default") return "built_in";
  throw new Failure({
    code: "unknown_layout",
    ...location,
    message: `There is no layout ${mention(name)}. ${suggest(name, templateNames(layouts))}`,
    hint: `Create layouts/${name}.mira, or correct the name.`,
  });
}
