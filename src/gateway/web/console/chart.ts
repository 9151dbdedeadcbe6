import { html } from "hono/html";
import { count } from "../../../core/text.ts";
import { DAY_MS } from "../../base/settings.ts";
import type { InvocationCount } from "../../jobs/counts.ts";
import type { Html } from "../pages/document.ts";

export interface Period {
  readonly stepMs: number;
  readonly firstStep: number;
  readonly steps: number;
}

const SERIES = [
  { ending: "completed", label: "Succeeded", style: "bar-sent" },
  { ending: "failed", label: "Failed", style: "bar-failed" },
  { ending: "unknown", label: "Unknown", style: "bar-unknown" },
] as const;

/** Positions are percentages, so that the drawing stretches while its text keeps its size. */
const PLOT = { top: 10, height: 75 };
const MOST_LABELS = 5;

function sum(counts: readonly InvocationCount[], ending?: InvocationCount["ending"]): number {
  return counts.reduce((total, found) => total + ((ending ?? found.ending) === found.ending ? found.total : 0), 0);
}

/** A round, even number at or above the tallest bar. */
function axisTop(tallest: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(1, tallest)));
  return Math.max(2, Math.ceil(tallest / unit / 2) * 2 * unit);
}

function stepLabel(step: number, stepMs: number): string {
  const parts = stepMs < DAY_MS ? ({ timeStyle: "short" } as const) : ({ day: "numeric", month: "short" } as const);
  return new Date(step * stepMs).toLocaleString("en-GB", { timeZone: "UTC", ...parts });
}

/** Stacked bars, with the same numbers as a table for those who cannot see them. */
export function chart(counts: readonly InvocationCount[], { stepMs, firstStep, steps }: Period): Html {
  const columns = Array.from({ length: steps }, (_, index) => ({
    label: stepLabel(firstStep + index, stepMs),
    counts: counts.filter(({ step }) => step === firstStep + index),
  }));
  const top = axisTop(Math.max(...columns.map((column) => sum(column.counts))));
  const levelOf = (total: number): number => PLOT.top + PLOT.height * (1 - total / top);
  const width = 100 / steps;
  const labelEvery = Math.ceil(steps / MOST_LABELS);
  const bars = columns.map((column, index) => {
    let stacked = 0;
    const pieces = SERIES.map(({ ending, label, style }) => {
      const total = sum(column.counts, ending);
      stacked += total;
      return (
        total > 0 &&
        html`<rect class="${style}" x="${(index + 0.18) * width}%" width="${0.64 * width}%" y="${levelOf(stacked)}%" height="${(PLOT.height * total) / top}%" rx="2"><title>${column.label}: ${total} ${label.toLowerCase()}</title></rect>`
      );
    });
    return html`${pieces}${(steps - 1 - index) % labelEvery === 0 && html`<text x="${(index + 0.5) * width}%" y="98%" text-anchor="middle">${column.label}</text>`}`;
  });
  const grid = [0, top / 2, top].map(
    (total) =>
      html`<line x2="100%" y1="${levelOf(total)}%" y2="${levelOf(total)}%"/><text x="-8" y="${levelOf(total)}%" dy="4" text-anchor="end">${total.toLocaleString("en", { notation: "compact" })}</text>`,
  );
  return html`<figure class="card stack">
    <figcaption class="line"><h2>${count(sum(counts), "call")}</h2><span class="hint">by ${stepMs < DAY_MS ? "hour" : "day"}, UTC</span>
      <span class="end">${SERIES.map(({ ending, label, style }) => html`<span class="legend"><svg width="10" height="10" aria-hidden="true"><rect class="${style}" width="10" height="10" rx="2"/></svg>${label} ${sum(counts, ending)}</span>`)}</span>
    </figcaption>
    <div class="plot"><svg class="chart" aria-hidden="true">${grid}${bars}</svg></div>
    <div class="unseen"><table><thead><tr><th>When</th>${SERIES.map(({ label }) => html`<th>${label}</th>`)}</tr></thead><tbody>${columns
      .filter((column) => column.counts.length > 0)
      .map(
        (column) =>
          html`<tr><th>${column.label}</th>${SERIES.map(({ ending }) => html`<td>${sum(column.counts, ending)}</td>`)}</tr>`,
      )}</tbody></table></div>
  </figure>`;
}
