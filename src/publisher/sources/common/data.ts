import { posix } from "node:path";
import type { Json } from "../../../core/json.ts";
import { Failure } from "../../../core/problem.ts";
import { mention } from "../../../core/text.ts";
import { parseYaml } from "../../../core/yaml.ts";
import { isContentName } from "../../../format/paths.ts";
import type { Config } from "../../config/load.ts";
import { parseCsv } from "../../input/csv.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { parseJson } from "../../input/json.ts";
import {
  checkParsingFits,
  JSON_COSTS,
  type ParsingCosts,
  TABLE_COSTS,
  TOML_COSTS,
  YAML_COSTS,
} from "../../input/parsing-costs.ts";
import { decodeText, MAX_TEXT_BYTES } from "../../input/text.ts";
import { parseToml } from "../../input/toml.ts";
import { yamlChanges } from "../../input/yaml-changes.ts";
import type { Findings } from "../../site/findings.ts";
import { sourceFiles, stemOf } from "./source-files.ts";

export interface DataFiles {
  readonly values: ReadonlyMap<string, Json>;
  /** The files that could not be read, by name. A page that uses one is broken too. */
  readonly broken: ReadonlyMap<string, string>;
}

interface DataFormat {
  readonly fileName: RegExp;
  /** Exports and other tools' settings lie in data/ too, so a file in such a format is read only if the config names it. */
  readonly mustBeNamed: boolean;
  readonly costs: ParsingCosts;
  read(bytes: Uint8Array, file: string, findings: Findings): Json;
}

const FORMATS: readonly DataFormat[] = [
  { fileName: /\.json$/i, mustBeNamed: false, costs: JSON_COSTS, read: readJson },
  { fileName: /\.ya?ml$/i, mustBeNamed: false, costs: YAML_COSTS, read: readYaml },
  { fileName: /\.toml$/i, mustBeNamed: true, costs: TOML_COSTS, read: readToml },
  { fileName: /\.[ct]sv$/i, mustBeNamed: true, costs: TABLE_COSTS, read: parseCsv },
];

function readJson(bytes: Uint8Array, file: string): Json {
  return parseJson(decodeText(bytes, file), file);
}

function readYaml(bytes: Uint8Array, file: string, findings: Findings): Json {
  const text = decodeText(bytes, file);
  const value = parseYaml(text, file);
  for (const warning of yamlChanges(text, file)) findings.warn(warning);
  return value;
}

function readToml(bytes: Uint8Array, file: string): Json {
  return parseToml(decodeText(bytes, file), file);
}

function checkName(name: string, file: string): void {
  if (isContentName(name)) return;
  const hint = "Rename it, with ASCII letters, digits, _ and - only.";
  throw new Failure({ code: "invalid_name", file, message: "A data file cannot have this name.", hint });
}

/** Returns the format to read a file in, or warns that the file is not read. */
function formatToRead(file: string, config: Config, findings: Findings): DataFormat | undefined {
  const ignore = (hint: string): undefined => {
    findings.warn({ code: "ignored_file", file, message: "This file is not read.", hint });
  };
  const format = FORMATS.find(({ fileName }) => fileName.test(file));
  if (!format || posix.dirname(file) !== "data") {
    return ignore("Data files are JSON, YAML, TOML, CSV or TSV, and lie directly in data/.");
  }
  if (format.mustBeNamed && !config.dataFiles.includes(file)) {
    return ignore(`To publish all of it, add ${mention(posix.basename(file))} to the list foyer.data in the config.`);
  }
  return format;
}

function checkNamedFilesExist(found: readonly string[], config: Config, findings: Findings): void {
  for (const file of config.dataFiles.filter((named) => !found.includes(named))) {
    findings.errors.push({
      code: "invalid_config",
      ...config.keyLocations.find(({ key }) => key === "foyer.data"),
      message: `foyer.data names ${mention(file)}, and there is no such file.`,
      hint: "Add the file, or correct its name. Case matters.",
    });
  }
}

export function loadData(files: ProjectFiles, config: Config, findings: Findings): DataFiles {
  const values = new Map<string, Json>();
  const broken = new Map<string, string>();
  const owners = new Map<string, string>();
  const found = sourceFiles(files, findings, "data", /./);
  checkNamedFilesExist(found, config, findings);
  for (const file of found) {
    const format = formatToRead(file, config, findings);
    if (!format) continue;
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
    const value = findings.attempt(file, () => {
      checkName(name, file);
      const bytes = files.bytes(file, MAX_TEXT_BYTES);
      checkParsingFits(file, bytes, format.costs);
      return format.read(bytes, file, findings);
    });
    if (value === undefined) broken.set(name, file);
    else values.set(name, value);
  }
  return { values, broken };
}
