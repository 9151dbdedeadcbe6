import { Failure } from "../../core/problem.ts";
import { suggest } from "../../core/suggest.ts";
import { mention } from "../../core/text.ts";
import { placeOfKey, type SourceDocument } from "../input/front-matter.ts";
import type { Template } from "../template/parse.ts";
import type { TemplateFolder } from "./template-folder.ts";

/** The first document that names a layout decides. */
export function chooseLayout(
  layouts: TemplateFolder,
  documents: readonly SourceDocument[],
): Template | "none" | "built_in" {
  const chooser = documents.find(({ meta }) => meta.layout !== undefined);
  const choice = chooser ? chooser.meta.layout : "default";
  if (choice === false || choice === null) return "none";
  const name = String(choice);
  const place = chooser ? placeOfKey(chooser, "layout") : { file: documents[0]?.file };
  const template = layouts.get(name, place);
  if (template || name === "default") return template ?? "built_in";
  const message = `There is no layout ${mention(name)}. ${suggest(name, layouts.names)}`;
  throw new Failure({
    code: "unknown_layout",
    ...place,
    message,
    hint: `Create layouts/${name}.mira, or correct the name.`,
  });
}
