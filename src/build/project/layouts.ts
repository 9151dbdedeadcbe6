import { Failure } from "../../core/problem.ts";
import { suggest } from "../../core/suggest.ts";
import { mention } from "../../core/text.ts";
import type { Findings } from "../findings.ts";
import type { ProjectFiles } from "../input/files.ts";
import { placeOfKey, type SourceDocument } from "../input/front-matter.ts";
import { parseTemplate, type Template } from "../template/parse.ts";
import { readDocument, sourceFiles, stemOf } from "./sources.ts";

export class Layouts {
  /** What they were made from. */
  readonly documents: SourceDocument[] = [];
  /** A layout that does not parse is known by name, with no template. */
  readonly #byName = new Map<string, Template | undefined>();

  constructor(files: ProjectFiles, findings: Findings) {
    for (const file of sourceFiles(files, findings, "layouts", /^layouts\/[^/]+\.mira$/i)) {
      this.#byName.set(
        stemOf(file),
        findings.attempt(file, () => {
          const document = readDocument(files, file);
          this.documents.push(document);
          return parseTemplate(document);
        }),
      );
    }
  }

  /** The first document that names a layout decides. */
  choose(documents: readonly SourceDocument[]): Template | "none" | "built_in" {
    const chooser = documents.find(({ meta }) => meta.layout !== undefined);
    const choice = chooser ? chooser.meta.layout : "default";
    if (choice === false || choice === null) return "none";
    const name = String(choice);
    const template = this.#byName.get(name);
    if (template) return template;
    const place = chooser ? placeOfKey(chooser, "layout") : { file: documents[0]?.file };
    if (this.#byName.has(name)) {
      throw new Failure({
        code: "broken_dependency",
        ...place,
        message: `Its layout, layouts/${name}.mira, is broken.`,
        hint: "Fix that file.",
      });
    }
    if (name === "default") return "built_in";
    const message = `There is no layout ${mention(name)}. ${suggest(name, [...this.#byName.keys()])}`;
    throw new Failure({
      code: "unknown_layout",
      ...place,
      message,
      hint: `Create layouts/${name}.mira, or correct the name.`,
    });
  }
}
