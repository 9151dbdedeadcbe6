import { describeLocation, type Problem } from "../../core/problem.ts";
import { count } from "../../core/text.ts";
import { escapeHtml } from "../../publisher/html/tags.ts";
import type { Preview } from "../../publisher/incremental/preview.ts";

export const BUILD_ID_PATH = "/_foyer/build";

const MAX_SHOWN = 20;
const BADGE =
  "position:fixed;z-index:2147483647;inset:auto .75rem .75rem auto;max-width:calc(100vw - 1.5rem);max-height:60vh;" +
  "box-sizing:border-box;overflow:auto;padding:.3rem .9rem;border:2px solid #ff8a80;border-radius:12px;" +
  "background:#2a1210;color:#fff;font:14px/1.5 system-ui,sans-serif";
const FAILED_HEAD =
  '<!doctype html><meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">' +
  "<style>body{max-width:44rem;margin:auto;padding:1.25rem;font:16px/1.5 system-ui,sans-serif}</style>";

/** The script polls, since a connection held open by each tab would use up the six that a browser allows. */
function reloadScript(id: string): string {
  const ask = `fetch("${BUILD_ID_PATH}").then((r) => r.text()).then((id) => id === "${id}" ? next() : location.reload(), next)`;
  return `<script type="module">const next = () => setTimeout(() => ${ask}, 400); next();</script>`;
}

function errorList(errors: readonly Problem[]): string {
  const items = errors
    .slice(0, MAX_SHOWN)
    .map(
      (problem) =>
        `<p><b>${escapeHtml(describeLocation(problem))}</b> ${escapeHtml(problem.message)}<br>${escapeHtml(problem.hint)}</p>`,
    );
  const rest = errors.length > MAX_SHOWN ? `<p>And ${errors.length - MAX_SHOWN} more.</p>` : "";
  return items.join("") + rest;
}

/** Errors in other files must not hide the page that is being read, so they start folded into a corner. */
function errorBadge(errors: readonly Problem[]): string {
  if (errors.length === 0) return "";
  const summary = `<summary style="cursor:pointer">${count(errors.length, "error")} elsewhere</summary>`;
  return `<aside role="alert" style="${BADGE}"><details>${summary}${errorList(errors)}</details></aside>`;
}

/** Adds live reload to a page, and a badge if other files have errors. */
export function withAdditions(html: string, { id, errors }: Preview): string {
  const end = html.lastIndexOf("</body>");
  const at = end === -1 ? html.length : end;
  return html.slice(0, at) + errorBadge(errors) + reloadScript(id) + html.slice(at);
}

/** Stands in for a page that could not be built. */
export function failurePage(title: string, errors: readonly Problem[], { id }: Preview): string {
  return `${FAILED_HEAD}<title>${title}</title><h1>${title}</h1><div role="alert">${errorList(errors)}</div>${reloadScript(id)}`;
}
