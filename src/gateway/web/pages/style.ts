/** The stylesheet of the console, and of the pages that a visitor sees. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f4ef; --card: #fff; --sunk: #efece4; --line: #e2ddd2; --edge: #8f897c; --ink: #22211e; --soft: #676257;
  --accent: #1d6650; --on-accent: #fff; --good: #1d6650; --good-bg: #e2f1ea; --warn: #83540a; --warn-bg: #fbefd5;
  --bad: #a93226; --bad-bg: #fbe8e4; --bar-sent: #4f9c82; --bar-failed: #c9503f; --bar-unknown: #e0a430;
  --chevron: url("data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='12' height='8'%3E%3Cpath d='m1 1 5 5 5-5' fill='none' stroke='%23858378' stroke-width='1.75'/%3E%3C/svg%3E");
  --serif: "Iowan Old Style", Charter, "Bitstream Charter", Georgia, serif;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #151614; --card: #1e201d; --sunk: #292c28; --line: #32352f; --edge: #757a70; --ink: #ecebe5; --soft: #a6a79d;
    --accent: #7fd0b1; --on-accent: #10241c; --good: #8fd9bc; --good-bg: #1c362c; --warn: #efc473; --warn-bg: #3a2f16;
    --bad: #f5a398; --bad-bg: #41231f; --bar-failed: #dd6b5b;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 0.9375rem/1.5 system-ui, -apple-system, "Segoe UI", sans-serif; overflow-wrap: anywhere; }
h1, h2, p, dl, dd, ul, figure { margin: 0; }
h1 { font: 600 1.875rem/1.2 var(--serif); letter-spacing: -0.01em; }
h2 { font-size: 1rem; font-weight: 600; }
a { color: var(--accent); text-underline-offset: 0.15em; }
code, pre { font: 0.8125rem/1.6 var(--mono); }
pre { margin: 0; padding: 0.75rem 1rem; border-radius: 8px; background: var(--sunk); white-space: pre-wrap; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
.soft, .hint { color: var(--soft); font-weight: 400; }
.hint { font-size: 0.875rem; }
.field.scrolling { max-height: 16rem; overflow-y: auto; }
.field .hint { margin-bottom: 0.125rem; }
.eyebrow { color: var(--soft); font-size: 0.875rem; }
.unseen, .skip:not(:focus) { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); white-space: nowrap; }
.skip:focus { position: fixed; top: 0.5rem; left: 0.5rem; z-index: 1; padding: 0.5rem 1rem; border-radius: 8px; background: var(--card); }

button, .button, input, select, textarea { min-height: 2.5rem; padding: 0.4375rem 0.75rem; border: 1px solid var(--edge); border-radius: 8px; background: var(--card); color: inherit; font: inherit; }
input, select, textarea { width: 100%; font-size: 1rem; }
select { padding-right: 2rem; appearance: none; background: var(--card) var(--chevron) no-repeat right 0.75rem center; }
::placeholder { color: var(--soft); }
textarea { display: block; resize: vertical; }
input[type=checkbox], input[type=radio] { flex: none; width: 1.125rem; min-height: 0; height: 1.125rem; margin: 0; accent-color: var(--accent); }
button, .button { display: inline-flex; align-items: center; justify-content: center; padding-inline: 1rem; font-weight: 500; text-decoration: none; cursor: pointer; }
button:hover, .button:hover { background: var(--sunk); }
button.primary { border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
button.primary:hover { filter: brightness(1.1); }
button.danger { border-color: var(--bad); color: var(--bad); }
.quiet { min-height: 2rem; padding: 0 0.625rem; border-color: var(--line); font-size: 0.875rem; white-space: nowrap; }
/* After a decision, another button may lie where the pressed one was. It must not take the second half of a double-click. */
.stack:has(> .decided) button { animation: settle 1s; }
@keyframes settle { from, to { pointer-events: none; opacity: 0.6; } }
.decided { position: sticky; top: 0.5rem; z-index: 1; }
.buttons { display: flex; flex-wrap: wrap; align-items: center; gap: 0.625rem; }
.field { display: grid; gap: 0.25rem; min-width: 0; max-width: 34rem; margin: 0; padding: 0; border: 0; }
.field > label:not(.choice), legend { padding: 0; font-weight: 600; }
.choice { display: flex; align-items: center; gap: 0.5rem; min-height: 2rem; }
.fault { color: var(--bad); font-size: 0.875rem; font-weight: 500; }
[aria-invalid=true] { border: 2px solid var(--bad); }
summary { padding-block: 0.25rem; color: var(--soft); cursor: pointer; }
details[open] > summary { margin-bottom: 0.75rem; }

.stack, .sheet, .sheet form { display: grid; grid-template-columns: minmax(0, 1fr); gap: 1rem; align-content: start; }
.card, .sheet { border: 1px solid var(--line); border-radius: 12px; background: var(--card); }
.card.stack { padding: 1.25rem; }
.sheet { width: min(32rem, 100% - 2rem); margin: min(12vh, 10vw) auto; padding: clamp(1.25rem, 5vw, 2.5rem); }
.sheet .eyebrow { margin-bottom: -0.75rem; }
.guest header { padding-bottom: 0.75rem; border-bottom: 1px solid var(--line); }
.guest h1 { display: flex; align-items: center; gap: 0.625rem; font-size: 1.625rem; }
.guest .reference { width: fit-content; }
.guest .notice > * + * { margin-top: 0.5rem; }
.guest .message { white-space: pre-wrap; }
.guest summary { padding-block: 0.625rem; }
.tick { flex: none; width: 2rem; fill: var(--good-bg); }
.tick path { fill: none; stroke: var(--good); stroke-width: 3; stroke-linecap: round; stroke-linejoin: round; }
.reference { padding: 0.5rem 1.25rem; border-radius: 8px; background: var(--sunk); font: 600 1.625rem/1.5 var(--mono); letter-spacing: 0.06em; user-select: all; }
.notice { padding: 0.75rem 1rem; border-radius: 8px; background: var(--sunk); }
.notice ul { padding-left: 1.125rem; }
.notice a { color: inherit; }
.badge { display: inline-block; padding: 0.0625rem 0.5rem; border-radius: 1rem; background: var(--sunk); color: var(--soft); font-size: 0.75rem; font-weight: 600; white-space: nowrap; }
.good { background: var(--good-bg); color: var(--good); }
.warn { background: var(--warn-bg); color: var(--warn); }
.bad { background: var(--bad-bg); color: var(--bad); }
dt { color: var(--soft); font-size: 0.8125rem; }
dd { white-space: pre-wrap; unicode-bidi: isolate; overflow: clip; overflow-clip-margin: 4px; }
.facts { display: grid; gap: 0.625rem; }
.facts > div { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 3fr); gap: 0 1rem; align-items: baseline; }
.glance { display: grid; grid-template-columns: repeat(auto-fill, minmax(7.5rem, 1fr)); gap: 0.5rem 1rem; }
.glance .long { grid-column: span 2; }

.shell { display: grid; grid-template-columns: 14rem minmax(0, 1fr); min-height: 100vh; }
.side { position: sticky; top: 0; display: flex; flex-direction: column; gap: 1.5rem; height: 100vh; padding: 2rem 1rem 1.25rem; border-right: 1px solid var(--line); }
.brand { display: flex; align-items: center; gap: 0.5rem; font: 600 1.25rem/1.8 var(--serif); }
.brand svg { width: 1.125rem; fill: var(--accent); }
.side .brand { padding-inline: 0.75rem; }
.side nav { display: grid; gap: 0.125rem; }
.side nav a { display: flex; align-items: center; justify-content: space-between; gap: 0.25rem; padding: 0.5rem 0.75rem; border-radius: 8px; color: var(--soft); font-weight: 500; text-decoration: none; white-space: nowrap; }
.side nav a:hover { color: var(--ink); }
.side nav a[aria-current] { background: var(--card); box-shadow: 0 0 0 1px var(--line); color: var(--ink); }
.side form { display: flex; align-items: center; justify-content: space-between; gap: 0.5rem; margin-top: auto; padding-left: 0.75rem; font-size: 0.875rem; }
.shell main { width: 100%; max-width: 66rem; padding: 2rem 2.5rem 4rem; gap: 1.25rem; outline: 0; }
.heading, .line { display: flex; flex-wrap: wrap; align-items: center; gap: 0.375rem 0.75rem; }
.heading { justify-content: space-between; }
.heading h1 { flex: 1; }
.heading > p { flex: 1 0 100%; order: 1; }
.line .end { display: flex; align-items: center; gap: 0.75rem; margin-left: auto; color: var(--soft); font-size: 0.875rem; }
.filters { display: flex; flex-wrap: wrap; align-items: end; gap: 0.625rem; }
.filters label { display: grid; flex: 1 1 6.5rem; gap: 0.125rem; color: var(--soft); font-size: 0.8125rem; }
.filters label.grow { flex: 2 1 14rem; }
.filters input, .filters select { height: 2.5rem; color: var(--ink); }
.rows { padding: 0; list-style: none; }
.rows > li { display: grid; gap: 0.5rem; padding: 0.875rem 1.25rem 1rem; }
.quick { gap: 0.5rem; margin-left: auto; }
.select { display: flex; margin: -0.75rem; padding: 0.75rem; }
.sitting { margin-top: 0.5rem; }
.sitting h3 { margin: 0; font: 600 1.25rem/1.5 var(--serif); }
.rows > .done { color: var(--soft); }
.rows > li + li { border-top: 1px solid var(--line); }
.rows h2 a, td a { color: inherit; text-decoration-color: var(--line); }
.rows h2 a:hover, td a:hover { text-decoration-color: currentColor; }
.empty { display: grid; gap: 0.375rem; padding: 3.5rem 1.5rem; text-align: center; }
table { width: 100%; border-collapse: collapse; }
th { color: var(--soft); font-size: 0.8125rem; font-weight: 500; text-align: left; }
th, td { padding: 0.625rem 1.25rem; }
tbody tr { border-top: 1px solid var(--line); }
.group { gap: 0.5rem; }
.plot { padding: 0 0.75rem 0 1.75rem; }
.chart { display: block; width: 100%; height: 11rem; overflow: visible; }
.chart text { fill: var(--soft); font-size: 0.75rem; }
.chart line { stroke: var(--line); }
.legend { display: flex; align-items: center; gap: 0.375rem; white-space: nowrap; }
.bar-sent { fill: var(--bar-sent); }
.bar-failed { fill: var(--bar-failed); }
.bar-unknown { fill: var(--bar-unknown); }

@media (max-width: 48rem) {
  .shell { display: block; }
  .side { position: static; display: grid; grid-template-columns: auto 1fr; gap: 0.5rem; height: auto; padding: 0.625rem 0.75rem; border: 0; border-bottom: 1px solid var(--line); }
  .side .brand { padding-inline: 0.25rem; }
  .side nav { display: flex; flex-wrap: wrap; grid-area: 2 / 1 / 3 / 3; gap: 0 0.25rem; font-size: 0.8125rem; }
  .side nav a { padding: 0.625rem 0.4375rem; }
  .side nav .badge { padding-inline: 0.375rem; }
  .side form { justify-content: end; margin: 0; }
  .shell main { padding: 1.25rem 1rem 3rem; }
  .facts > div { grid-template-columns: minmax(0, 1fr); }
  .glance { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  .line .end { flex: 1 0 100%; flex-wrap: wrap; justify-content: space-between; gap: 0.25rem 0.75rem; }
  .quick { flex-basis: 100%; }
  .filters label.grow { flex-basis: 100%; }
  .filters label:has([name=period]) { flex-basis: 50%; }
  figcaption.line .end { justify-content: start; font-size: 0.75rem; }
  main .quiet { min-height: 2.5rem; }
  thead { position: absolute; clip-path: inset(50%); }
  tbody tr { display: grid; grid-template-columns: 1fr auto; gap: 0.125rem 0.75rem; padding: 0.75rem 1rem; }
  tbody tr:first-child { border: 0; }
  td { padding: 0; }
  td:nth-child(even) { text-align: right; }
  td.soft { font-size: 0.8125rem; }
}
`;
