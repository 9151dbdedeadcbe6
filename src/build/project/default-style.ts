/** In a cascade layer below the project's own CSS, so that any rule of theirs wins. */
export const DEFAULT_STYLE = `
:root{color-scheme:light dark;--surface-0:#fdfcfa;--surface-1:#f4f1ec;--line:#ddd7cd;--ink:#211e1a;--ink-muted:#625b51;--focus:#a2410f;--measure:44rem;--font-text:system-ui,sans-serif;--font-mono:ui-monospace,Menlo,Consolas,monospace}
@media(prefers-color-scheme:dark){:root{--surface-0:#171512;--surface-1:#23201c;--line:#3b362f;--ink:#eee9e1;--ink-muted:#aba295;--focus:#f2a877}}
*{box-sizing:border-box}
body{margin:0;background:var(--surface-0);color:var(--ink);font:1.0625rem/1.65 var(--font-text);overflow-wrap:break-word}
.foyer-page{max-width:var(--measure);margin:auto;padding:1.5rem 1.25rem 4rem}
.foyer-page>header{padding-bottom:1rem;border-bottom:1px solid var(--line);font-weight:600}
.foyer-page>header a{color:inherit;text-decoration:none}
h1,h2,h3,h4{line-height:1.2;margin:1.6em 0 .5em}
h1{font-size:2.2rem;margin-top:1em}
a{color:var(--focus);text-underline-offset:.15em}
img,video{max-width:100%;height:auto}
figure{margin:1.5rem 0}
figcaption{color:var(--ink-muted);font-size:.9em}
code,kbd,pre{font-family:var(--font-mono);font-size:.9em}
:not(pre)>code{background:var(--surface-1);padding:.1em .3em;border-radius:4px}
pre{background:var(--surface-1);padding:1rem;border-radius:8px;overflow-x:auto;line-height:1.5}
table{display:block;overflow-x:auto;border-collapse:collapse}
th,td{padding:.4rem .8rem;border-bottom:1px solid var(--line);text-align:start}
blockquote{margin:1.5rem 0;padding:0 1rem;border-inline-start:3px solid var(--line);color:var(--ink-muted)}
[class^=markdown-alert]{border-color:var(--focus);color:inherit}
hr{border:0;border-top:1px solid var(--line)}
.sr-only{position:absolute;clip-path:inset(50%)}
`.replaceAll("\n", "");
