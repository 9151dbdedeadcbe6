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

/** Each case is a page of its own, and is compared with its whole copy. */
export async function expectCopies(cases, otherFiles = {}, head = "") {
  const { copy, report } = await indexed({
    ...otherFiles,
    ...Object.fromEntries(cases.map(([body], n) => [`${n}.html`, html(`<main><h1>T</h1>${body}</main>`, head)])),
  });
  expect(cases.map((_, n) => copy(`${n}.html.md`).slice("# T\n\n".length))).toEqual(cases.map(([, text]) => text));
  expect(report.losses).toEqual([]);
}
