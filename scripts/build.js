import { execFileSync } from "node:child_process";
import { copyFileSync, cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { bundleCommand, bundleConfirmPage, bundleFunctions, bundleSearch } from "./bundle.js";

rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: ["ignore", 2, 2] });
await bundleCommand();

cpSync("starter", "dist/starter", { recursive: true });
mkdirSync("dist/assets");
await bundleSearch();
await bundleConfirmPage();
await bundleFunctions();
for (const file of [
  "swagger-ui-bundle.js",
  "swagger-ui.css",
  "swagger-ui-bundle.js.LICENSE.txt",
  "LICENSE",
  "NOTICE",
]) {
  copyFileSync(
    `node_modules/swagger-ui-dist/${file}`,
    `dist/assets/${file.startsWith("swagger") ? file : `swagger-ui.${file}`}`,
  );
}

const { configJsonSchema } = await import("../dist/publisher/config/schema.js");
writeFileSync("dist/config.schema.json", `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
