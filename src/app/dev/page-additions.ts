import { describeLocation, type Problem } from "../../core/problem.ts";
import { escapeHtml } from "../../publisher/html/tags.ts";
import type { Preview } from "../../publisher/incremental/preview.ts";

export const BUILD_ID_PATH = "/_foyer/build";

const MAX_SHOWN = 20;
const PANEL =
  "position:fixed;z-index:2147483647;inset:auto 1rem 1rem;max-height:60vh;overflow:auto;padding:.5rem 1.25rem;" +
  "border:2px solid #ff8a80;border-radius:12px;background:#2a1210;color:#fff;font:15px/1.5 system-ui,sans-serif";

/** The script polls, since a connection held open by each tab would use up the six that a browser allows. */
function reloadScript(id: string): string {
  const ask = `fetch("${BUILD_ID_PATH}").then((r) => r.text()).then((id) => id === "${id}" ? next() : location.reload(), next)`;
  return `<script type="module">const next = () => setTimeout(() => ${ask}, 400); next();</script>`;
}

function errorPanel(errors: readonly Problem[]): string {
  const items = errors
    .slice(0, MAX_SHOWN)
    .map(
      (problem) =>
        `<p><b>${escapeHtml(describeLocation(problem))}</b> ${escapeHtml(problem.message)}<br>${escapeHtml(problem.hint)}</p>`,
    );
  const rest = errors.length > MAX_SHOWN ? `<p>And ${errors.length - MAX_SHOWN} more.</p>` : "";
  return errors.length > 0 ? `<aside role="alert" style="${PANEL}">${items.join("")}${rest}</aside>` : "";
}

/** Adds live reload to a page, and a panel with the build's errors if it has any. */
export function withAdditions(html: string, { id, errors }: Preview): string {
  const end = html.lastIndexOf("</body>");
  const at = end === -1 ? html.length : end;
  return html.slice(0, at) + errorPanel(errors) + reloadScript(id) + html.slice(at);
}
