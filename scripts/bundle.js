import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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

function noticesFor(chunks) {
  const ids = chunks.flatMap((chunk) => chunk.moduleIds ?? []);
  const folders = new Set(ids.flatMap((id) => /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? []));
  return [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8") : ""}`;
  });
}

/** Replaces the compiled command with a few chunks, each loaded by the commands that need it. */
export async function bundleCommand() {
  const bundle = await rolldown({
    input: "dist/cli/main.js",
    platform: "node",
    external: (id) => /^[@a-z]/.test(id) && !existsSync(id) && !AT_START.test(id),
  });
  const { output } = await bundle.generate({ chunkFileNames: "[name]-[hash].js", comments: false, minify: MINIFY });
  rmSync("dist/cli", { recursive: true });
  mkdirSync("dist/cli");
  for (const { fileName, code } of output)
    writeFileSync(`dist/cli/${fileName}`, code, { mode: fileName === "main.js" ? 0o755 : 0o644 });
  writeFileSync("dist/cli/NOTICES.txt", noticesFor(output).join(`\n${"-".repeat(80)}\n`));
}
