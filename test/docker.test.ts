import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants, cpSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, join, posix, relative } from "node:path";
import { createInterface } from "node:readline";
import picomatch from "picomatch";
import { expect, onTestFinished, test } from "vitest";
import { folder, REPOSITORY, run } from "./support/command.ts";

// Replays the Dockerfile with no Docker engine: each stage is a folder that stands for its file system.

const linesOf = (file) =>
  readFileSync(join(REPOSITORY, file), "utf8")
    .split("\n")
    .filter((line) => line.trim() && !line.startsWith("#"));

/** The last rule of .dockerignore that names a path, or a folder above it, decides. */
function isInContext(path) {
  const rule = linesOf(".dockerignore").findLast((line) => {
    const pattern = line.replace(/^!/, "");
    return picomatch.isMatch(path, [pattern, `${pattern}/**`], { dot: true });
  });
  return rule === undefined || rule.startsWith("!");
}

function copyTree(from, to, filter = () => true) {
  cpSync(from, to, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE, filter });
}

function copy(words, stage, stages) {
  const from = /^--from=(.*)/.exec(words[0])?.[1];
  const target = words.at(-1);
  for (const source of words.slice(from ? 1 : 0, -1)) {
    const name = target.endsWith("/") ? basename(source) : "";
    const destination = join(stage.root, posix.resolve(stage.workdir, target, name));
    if (from) copyTree(join(stages.get(from).root, source), destination);
    else {
      expect(isInContext(source), `.dockerignore lets ${source} in`).toBe(true);
      copyTree(join(REPOSITORY, source), destination, (path) => isInContext(relative(REPOSITORY, path)));
    }
  }
}

async function runStep(command, { root, workdir }) {
  const cwd = join(root, workdir);
  // Tests reach no registry, so the checkout's own install stands in for this one.
  if (command.startsWith("npm ci")) {
    expect(existsSync(join(cwd, "package-lock.json"))).toBe(true);
    return copyTree(join(REPOSITORY, "node_modules"), join(cwd, "node_modules"));
  }
  const inStage = command.replaceAll(" /", ` ${root}/`).replace(/ -[og] node/g, "");
  const env = { npm_config_offline: "true", npm_config_audit: "false", npm_config_update_notifier: "false" };
  const { code, stderr } = await run("sh", ["-c", inStage], { cwd, env });
  expect(code, `${command}\n${stderr}`).toBe(0);
}

async function buildImage() {
  const stages = new Map();
  let stage = null;
  for (const line of linesOf("Dockerfile")) {
    const [instruction, ...words] = line.split(" ");
    if (instruction === "FROM") {
      stage = { root: folder(), workdir: "/" };
      stages.set(words[2], stage);
      mkdirSync(join(stage.root, "usr/local/bin"), { recursive: true });
    } else if (instruction === "WORKDIR") {
      stage.workdir = words[0];
      mkdirSync(join(stage.root, stage.workdir), { recursive: true });
    } else if (instruction === "COPY") copy(words, stage, stages);
    else if (instruction === "RUN") await runStep(words.join(" "), stage);
    else if (["ENTRYPOINT", "CMD", "HEALTHCHECK"].includes(instruction))
      stage[instruction] = JSON.parse(line.slice(line.indexOf("[")));
    else expect(["USER", "VOLUME", "EXPOSE"]).toContain(instruction);
  }
  return stage;
}

test("the Dockerfile's steps give an image whose command starts and is healthy", { timeout: 600_000 }, async () => {
  const { root, workdir, ENTRYPOINT, CMD, HEALTHCHECK } = await buildImage();
  expect(existsSync(join(root, "app/node_modules/typescript"))).toBe(false);
  const command = join(root, "usr/local/bin", ENTRYPOINT[0]);
  const cwd = join(root, workdir);
  const onLoopback = CMD.map((word) => word.replace("0.0.0.0", "127.0.0.1"));
  const gateway = spawn(command, [...onLoopback, "--port", "0"], { cwd, stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(gateway, "close");
  onTestFinished(async () => {
    gateway.kill();
    await closed;
  });
  let port = null;
  for await (const line of createInterface(gateway.stdout)) {
    port = /Listening on \S+:(\d+)/.exec(line)?.[1];
    if (port) break;
  }
  expect(port).toMatch(/^\d+$/);
  const [program, ...args] = HEALTHCHECK.map((word) => word.replace("8787", port));
  expect(await run(program, args)).toMatchObject({ code: 0 });
  expect(await run(command, ["new", "site"], { cwd })).toMatchObject({ code: 0 });
  expect(await run(command, ["build", "--root", "site"], { cwd })).toMatchObject({ code: 0 });
});
