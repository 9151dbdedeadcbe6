import type { Json } from "../../../core/json.ts";
import { Failure } from "../../../core/problem.ts";
import { isContentName } from "../../../format/paths.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { parseJson } from "../../input/json.ts";
import { parseYaml } from "../../input/yaml.ts";
import type { Findings } from "../../site/findings.ts";
import { sourceFiles, stemOf } from "./source-files.ts";

export interface DataFiles {
  readonly values: ReadonlyMap<string, Json>;
  /** The files that could not be read, by name. A page that uses one is broken too. */
  readonly broken: ReadonlyMap<string, string>;
}

function readData(files: ProjectFiles, file: string, name: string): Json {
  if (!isContentName(name)) {
    const hint = "Rename it, with ASCII letters, digits, _ and - only.";
    throw new Failure({ code: "invalid_name", file, message: "A data file cannot have this name.", hint });
  }
  return /\.json$/i.test(file) ? parseJson(files.text(file), file) : parseYaml(files.text(file), file);
}

export function loadData(files: ProjectFiles, findings: Findings): DataFiles {
  const values = new Map<string, Json>();
  const broken = new Map<string, string>();
  const owners = new Map<string, string>();
  for (const file of sourceFiles(files, findings, "data", /./)) {
    if (!/^data\/[^/]+\.(?:json|ya?ml)$/i.test(file)) {
      const hint = "Data files end in .json, .yaml or .yml, and lie directly in data/.";
      if (/\.(?:json|ya?ml|csv|toml)$/i.test(file))
        findings.warn({ code: "ignored_file", file, message: "This file is not read.", hint });
      continue;
    }
    const name = stemOf(file).replaceAll("-", "_");
    const existing = owners.get(name);
    owners.set(name, file);
    if (existing) {
      const message = `${existing} and ${file} would both be published as ${name}.`;
      findings.errors.push({
        code: "duplicate_data",
        file,
        message,
        hint: "Rename one of them: a - in a name counts as _.",
      });
    }
    const value = findings.attempt(file, () => readData(files, file, name));
    if (value === undefined) broken.set(name, file);
    else values.set(name, value);
  }
  return { values, broken };
}
