// Checks src/ in the working folder against the rules in import-rules.js, or in the file given as an argument.
import { readdirSync, readFileSync } from "node:fs";
import { posix, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { parseAst } from "rolldown/parseAst";

const FILES = "*";
const NODE_GLOBALS = ["Buffer", "process", "NodeJS", "global", "require", "setImmediate", "__dirname", "__filename"];
const IMPORT_NODES = [
  "ImportDeclaration",
  "ExportNamedDeclaration",
  "ExportAllDeclaration",
  "ImportExpression",
  "TSImportType",
];

const rulesUrl = process.argv[2] ? pathToFileURL(process.argv[2]) : "./import-rules.js";
const { folders, withoutNode, portablePackages } = await import(rulesUrl);
const problems = new Set();

/** Whether a child of a syntax node only names a property, as `process` does in `ipaddr.process`. */
function isPropertyName(node, key) {
  if (node.computed || node.object?.name === "globalThis") return false;
  return key === "key" || key === "property";
}

/** Lists what a file imports, types and dynamic imports included, and which of Node's globals it uses. */
function readModule(file) {
  const imports = [];
  const nodeGlobals = [];
  function visit(node) {
    if (IMPORT_NODES.includes(node.type) && node.source) {
      if (typeof node.source.value === "string") imports.push(node.source.value);
      else problems.add(`${file} imports a computed path, which cannot be checked. Write the path as a string.`);
    }
    if (node.type === "Identifier" && NODE_GLOBALS.includes(node.name)) nodeGlobals.push(node.name);
    for (const key in node) {
      const child = node[key];
      if (child && typeof child === "object" && !isPropertyName(node, key)) visit(child);
    }
  }
  visit(parseAst(readFileSync(file, "utf8"), { lang: "ts" }, file));
  return {
    files: imports.filter((name) => name.startsWith(".")).map((path) => posix.join(posix.dirname(file), path)),
    packages: imports.filter((name) => !name.startsWith(".")),
    nodeGlobals,
  };
}

function isWithin(path, parent) {
  return path === parent || path.startsWith(`${parent}/`);
}

/** Rules that name only earlier entries cannot allow a cycle. */
function checkRules(files) {
  for (const [folder, rules] of Object.entries(folders)) {
    const earlier = [];
    for (const [name, allowed] of Object.entries(rules)) {
      for (const other of allowed) {
        if (!earlier.includes(other))
          problems.add(`The rule for ${folder}/${name} names ${other}, which is not listed before it.`);
      }
      earlier.push(name);
    }
  }
  const subfolders = Object.entries(folders).flatMap(([folder, rules]) =>
    Object.keys(rules).map((name) => `${folder}/${name}`),
  );
  for (const path of [...subfolders, ...withoutNode]) {
    const exists = path.endsWith(FILES) || files.some((file) => isWithin(file, path));
    if (!exists) problems.add(`The rules name ${path}, which does not exist.`);
  }
}

function checkFolderIsKnown(folder) {
  if (folder === "src") return;
  const parent = posix.dirname(folder);
  const isKnown = Object.hasOwn(folders[parent] ?? {}, posix.basename(folder));
  if (!isKnown) problems.add(`${folder} has no rule. Add it to scripts/import-rules.js.`);
  checkFolderIsKnown(parent);
}

/** The name under which a folder's rules know a path inside it: a subfolder, a file that is listed, or FILES. */
function entryOf(path, folder) {
  const [name, ...deeper] = posix.relative(folder, path).split("/");
  return deeper.length > 0 || Object.hasOwn(folders[folder] ?? {}, name) ? name : FILES;
}

/** An import is judged by the rules of the deepest folder that holds both files. */
function checkImport(file, target) {
  let folder = posix.dirname(file);
  while (folder !== "." && !isWithin(target, folder)) folder = posix.dirname(folder);
  const rules = folders[folder] ?? {};
  const from = entryOf(file, folder);
  const to = entryOf(target, folder);
  const isOnTop = from === FILES && !rules[FILES];
  if (from === to || isOnTop || rules[from]?.includes(to)) return;
  problems.add(`${file} imports ${target}, but ${folder}/${from} may not import ${folder}/${to}.`);
}

function checkWithoutNode(root, modules) {
  // A Set's loop also visits what is added during it, so this follows imports to any depth.
  const reached = new Set([...modules.keys()].filter((file) => isWithin(file, root)));
  for (const file of reached) {
    const { files, packages, nodeGlobals } = modules.get(file);
    const unportable = packages.filter((name) => !portablePackages.some((portable) => isWithin(name, portable)));
    for (const name of [...unportable, ...nodeGlobals])
      problems.add(`${root} must run without Node, but ${file} uses ${name}.`);
    for (const target of files) {
      if (modules.has(target)) reached.add(target);
    }
  }
}

const sourceFiles = readdirSync("src", { recursive: true })
  .filter((path) => /\.[cm]?[jt]s$/.test(path))
  .map((path) => `src/${path.replaceAll(sep, "/")}`);
const modules = new Map(sourceFiles.map((file) => [file, readModule(file)]));

checkRules(sourceFiles);
for (const [file, { files }] of modules) {
  checkFolderIsKnown(posix.dirname(file));
  for (const target of files) checkImport(file, target);
}
for (const root of withoutNode) checkWithoutNode(root, modules);

for (const problem of problems) console.error(problem);
if (problems.size > 0) process.exitCode = 1;
