import { Failure, type SourceLocation } from "../../core/problem.ts";
import type { Findings } from "../findings.ts";
import type { ProjectFiles } from "../input/files.ts";
import { parseDocument, type SourceDocument } from "../input/front-matter.ts";
import { parseTemplate, type Template } from "../template/parse.ts";
import { sourceFiles, stemOf } from "./sources.ts";

/** The templates at the top of layouts/ or components/, by name. */
export class TemplateFolder {
  /** What they were made from. */
  readonly documents: SourceDocument[] = [];
  readonly #folder: string;
  /** One that does not parse is known by name, with no template. */
  readonly #byName = new Map<string, Template | undefined>();

  constructor(folder: string, files: ProjectFiles, findings: Findings) {
    this.#folder = folder;
    for (const file of sourceFiles(files, findings, folder, /^[^/]+\/[^/]+\.mira$/i)) {
      const template = findings.attempt(file, () => {
        const document = files.derive("document", file, () => parseDocument(files.text(file), file));
        this.documents.push(document);
        return parseTemplate(document);
      });
      this.#byName.set(stemOf(file), template);
    }
  }

  get names(): string[] {
    return [...this.#byName.keys()];
  }

  /** Nothing if there is none. A broken one fails the page that uses it at `place`. */
  get(name: string, place: SourceLocation): Template | undefined {
    const template = this.#byName.get(name);
    if (template || !this.#byName.has(name)) return template;
    const message = `It uses ${this.#folder}/${name}.mira, which is broken.`;
    throw new Failure({ code: "broken_dependency", ...place, message, hint: "Fix that file." });
  }
}
