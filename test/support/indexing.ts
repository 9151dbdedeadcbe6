import { expect } from "vitest";
import { filesIn, folder, foyer } from "./command.ts";

export async function indexAt(root, ...flags) {
  const { stdout, code } = await foyer(["index", root, "--json", ...flags], { cwd: root });
  return { code, ...JSON.parse(stdout) };
}

/** Indexes a built site that must succeed. `copy` gives a page's Markdown without its front matter. */
export async function indexed(sources, ...flags) {
  const root = folder(sources);
  const { report, errors } = await indexAt(root, ...flags);
  expect(errors).toBeUndefined();
  const files = filesIn(root);
  return {
    root,
    report,
    files,
    json: (path) => JSON.parse(files[path]),
    copy: (path) => files[path]?.replace(/^---\n[\s\S]*?\n---\n\n/, "").trimEnd(),
  };
}

export function html(body, head = "") {
  return `<!doctype html><html lang="en"><head>${head}</head><body>${body}</body></html>`;
}
