/** The look of the pages on which a person agrees to an action. */
export const PAGE_STYLE = `
:root { color-scheme: light dark; --page: #f4f2ee; --card: #fff; --ink: #1d1c1a; --soft: #5d5953; --line: #dcd8d0; --accent: #1f5c45; --on-accent: #fff; --warn: #fdf0d2; }
@media (prefers-color-scheme: dark) {
  :root { --page: #151514; --card: #20201e; --ink: #efede8; --soft: #b0aca3; --line: #3d3c38; --accent: #8fd3b4; --on-accent: #10231b; --warn: #483813; }
}
* { box-sizing: border-box; }
body { margin: 0; padding: clamp(.75rem, 6vw, 4rem) .75rem; background: var(--page); color: var(--ink); font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
main { max-width: 36rem; margin: auto; padding: clamp(1.25rem, 5vw, 2.25rem); background: var(--card); border: 1px solid var(--line); border-radius: .75rem; }
h1 { margin: .25rem 0 .75rem; font-size: 1.6rem; line-height: 1.2; outline: 0; }
h2 { margin: 1.5rem 0 .35rem; color: var(--soft); font-size: .875rem; font-weight: 600; }
p, dl, dd, blockquote { margin: 0; }
blockquote { padding-left: .75rem; border-left: 3px solid var(--line); }
dl div { display: grid; grid-template-columns: 1fr 2fr; gap: 1rem; padding: .5rem 0; border-top: 1px solid var(--line); }
dl { border-bottom: 1px solid var(--line); }
dt, .soft { color: var(--soft); }
.soft { font-size: .875rem; }
dd, blockquote { white-space: pre-wrap; overflow-x: auto; }
dd dl, dd dl div { display: block; border: 0; padding: 0; }
dd dd { padding-left: .75rem; }
dd ul { margin: 0; padding-left: 1.1rem; }
mark { padding: 0 .25rem; border-radius: .25rem; background: var(--warn); color: inherit; font-size: .75rem; }
[role=alert] { margin-top: 1.5rem; padding: .75rem 1rem; background: var(--warn); border-radius: .5rem; }
form { display: flex; flex-wrap: wrap; gap: .75rem; margin: 1.75rem 0 1rem; }
button { flex: 1 1 8rem; padding: .75rem; border: 1px solid var(--soft); border-radius: .5rem; background: none; color: inherit; font: inherit; font-weight: 600; cursor: pointer; }
button[value=send] { border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
button:disabled { opacity: .5; cursor: default; }
button:focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
`;
