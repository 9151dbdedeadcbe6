import type { Findings } from "../site/findings.ts";

const UNFIT_FOR_WINDOWS = /[<>:"|?*]|[. ](?:\/|$)|\/(?:con|prn|aux|nul|com\d|lpt\d)(?:[./]|$)/i;

/**
 * Reports paths that cannot exist side by side, on this file system or on another, and returns all paths. A path in
 * `overriding` may repeat one in `generated`.
 */
export function checkPaths(
  generated: readonly string[],
  overriding: readonly string[],
  findings: Findings,
): Set<string> {
  const reportClash = (message: string): void => {
    findings.errors.push({
      code: "duplicate_output",
      message,
      hint: "Rename the page or the file that it comes from.",
    });
  };
  const paths = new Set<string>();
  for (const path of generated) {
    if (paths.has(path)) reportClash(`Two sources would both be published as ${path}.`);
    paths.add(path);
  }
  for (const path of overriding) paths.add(path);

  const byLowerCase = new Map<string, string>();
  for (const path of paths) {
    for (let slash = path.indexOf("/", 1); slash !== -1; slash = path.indexOf("/", slash + 1)) {
      if (paths.has(path.slice(0, slash)))
        reportClash(`${path.slice(0, slash)} would be both a file and the folder of ${path}.`);
    }
    if (UNFIT_FOR_WINDOWS.test(path))
      findings.warn({
        code: "unportable_name",
        message: `${path} cannot be a file on Windows.`,
        hint: "Rename its source.",
      });
    const other = byLowerCase.get(path.toLowerCase());
    byLowerCase.set(path.toLowerCase(), path);
    if (!other) continue;
    const message = `${other} and ${path} differ only in case, so one is lost on macOS and Windows.`;
    findings.warn({ code: "case_clash", message, hint: "Rename one of their sources." });
  }
  return paths;
}
