import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { rolldown } from "rolldown";

/** Loading these as hundreds of files would be most of the time that `foyer mcp` takes to start. */
const AT_START =
  /^(?:zod|commander|porter2|@opentelemetry\/api|lru-cache|@modelcontextprotocol\/(?:server|core)|htmlparser2|dom\w+|dom-serializer|entities)(?:\/|$)/;

/** Less text parses sooner. Names stay, so that a stack trace can be read. */
const MINIFY = {
  mangle: false,
  compress: { keepNames: { function: true, class: true } },
  codegen: { asciiOnly: true },
};

const NOTICE_RULE = `\n${"-".repeat(80)}\n`;

function noticesFor(chunks) {
  const ids = chunks.flatMap((chunk) => chunk.moduleIds ?? []);
  const folders = new Set(ids.flatMap((id) => /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? []));
  return [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8") : ""}`;
  });
}

/** What is bundled brings imports of its own, which a user's install need not have. */
function checkImports(chunks) {
  const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const own = new Set(chunks.map(({ fileName }) => fileName));
  for (const id of chunks.flatMap(({ imports }) => imports))
    if (!own.has(id) && !isBuiltin(id) && !dependencies[/^(?:@[^/]+\/)?[^/]+/.exec(id)[0]])
      throw new Error(`The bundled command imports ${id}, which is not a dependency.`);
}

/** Replaces the compiled command with a few chunks, each loaded by the commands or threads that need it. */
export async function bundleCommand() {
  const bundle = await rolldown({
    input: ["dist/cli/main.js", "dist/publisher/pipeline/thread.js"],
    platform: "node",
    external: (id) => /^[@a-z]/.test(id) && !existsSync(id) && !AT_START.test(id),
  });
  const { output } = await bundle.generate({ chunkFileNames: "[name]-[hash].js", comments: false, minify: MINIFY });
  checkImports(output);
  rmSync("dist/cli", { recursive: true });
  mkdirSync("dist/cli");
  for (const { fileName, code } of output)
    writeFileSync(`dist/cli/${fileName}`, code, { mode: fileName === "main.js" ? 0o755 : 0o644 });
  writeFileSync("dist/cli/NOTICES.txt", noticesFor(output).join(NOTICE_RULE));
}

/** The stemmers' package names these files after countries. */
const LANGUAGE_OF_STEMMER = { am: "hy", dk: "da", gr: "el", ie: "ga", rs: "sr", se: "sv" };

/** The script of `<mira-search>`, with a chunk for each language's stemmer. */
export async function bundleSearch() {
  const bundle = await rolldown({ input: "src/browser/search.ts", platform: "browser" });
  const { output } = await bundle.generate({
    chunkFileNames: ({ name }) => `search-${LANGUAGE_OF_STEMMER[name] ?? name}.js`,
    minify: true,
  });
  for (const { fileName, code } of output) writeFileSync(`dist/assets/${fileName}`, code);
  writeFileSync("dist/assets/search.LICENSE.txt", noticesFor(output).join(NOTICE_RULE));
}

/** The script of the page that a link for an action opens, as a module that the handler can import on any runtime. */
export async function bundleConfirmPage() {
  const bundle = await rolldown({ input: "src/browser/confirm/main.ts", platform: "browser" });
  const { output } = await bundle.generate({ minify: true });
  const { code } = output[0];
  if (/<\/script|<!--/i.test(code)) throw new Error("The confirmation page's script cannot stand inside <script>.");
  writeFileSync("dist/handler/confirm-script.js", `export const CONFIRM_SCRIPT = ${JSON.stringify(code)};\n`);
}

/** Each host's function as one file. The `workerd` condition picks the parts of the MCP SDK that need no Node. */
export async function bundleFunctions() {
  const { TARGET_NAMES } = await import("../dist/format/targets.js");
  for (const name of TARGET_NAMES) {
    const bundle = await rolldown({
      input: `dist/handler/functions/${name}.js`,
      platform: "browser",
      resolve: { conditionNames: ["workerd", "import", "default"] },
      external: (id) => name === "vercel" && isBuiltin(id),
    });
    const { output } = await bundle.generate({ minify: true, codeSplitting: false });
    const notices = noticesFor(output).join(NOTICE_RULE).replaceAll("*/", "* /");
    writeFileSync(`dist/assets/function-${name}.js`, `${output[0].code}\n/*\n${notices}\n*/\n`);
  }
  rmSync("dist/handler/functions", { recursive: true });
}
