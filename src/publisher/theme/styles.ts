// The default style. It lies in the lowest cascade layer, so that any rule of a project's own wins.

function css(text: string): string {
  return text.replaceAll("\n", "");
}

export const BASE_STYLE = css(`
:root{--surface-0:light-dark(#fdfcfa,#171512);--surface-1:light-dark(#f4f1ec,#23201c);--line:light-dark(#ddd7cd,#3b362f);--ink:light-dark(#211e1a,#eee9e1);--ink-muted:light-dark(#625b51,#aba295);--focus:light-dark(#a2410f,#f2a877);--measure:44rem;--font-text:system-ui,sans-serif;--font-display:var(--font-text);--font-mono:ui-monospace,Menlo,Consolas,monospace}
*{box-sizing:border-box}
body{margin:0;background:var(--surface-0);color:var(--ink);font:1.0625rem/1.65 var(--font-text);overflow-wrap:break-word}
:focus-visible{outline:2px solid var(--focus);outline-offset:2px}
.foyer-page{max-width:var(--measure);margin:auto;padding:1.5rem 1.25rem 4rem}
.foyer-page>header{padding-bottom:1rem;border-bottom:1px solid var(--line);font-weight:600}
.foyer-page>header a{color:inherit;text-decoration:none}
h1,h2,h3,h4{font-family:var(--font-display);line-height:1.2;margin:1.6em 0 .5em}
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
hr{border:0;border-top:1px solid var(--line)}
.sr-only{position:absolute;width:1px;height:1px;overflow:hidden;clip-path:inset(50%)}
`);

const SPACES = [1, 2, 3, 4, 6, 8, 12, 16, 24].map((step) => `--space-${step}:${step * 4}px`).join(";");

/** The custom properties and classes that a Mira project's own CSS may rely on. */
export const MIRA_STYLE = css(`
:root{--surface-2:light-dark(#ebe6de,#2e2a25);--line-strong:light-dark(#8f8678,#7d7466);--ink-faint:light-dark(#776f63,#918879);--fill-ink:var(--ink);--on-fill-ink:var(--surface-0);--ember:light-dark(#b8430e,#f58a4b);--font-pixel:var(--font-mono);
--text-xs:.75rem;--text-sm:.875rem;--text-base:1rem;--text-lg:1.25rem;--display-sm:1.5rem;--display-md:2rem;--display-lg:clamp(2.25rem,6vw,3.2rem);--display-xl:clamp(2.5rem,8vw,4.25rem);
--radius-px:2px;--radius-sm:4px;--radius-md:8px;--radius-lg:14px;--radius-xl:22px;--radius-pill:999px;--lift:0 8px 28px #0002;${SPACES}}
.prose{max-width:var(--measure)}
.mira-btn{display:inline-block;padding:.65em 1.4em;border:0;border-radius:var(--radius-pill);background:var(--fill-ink);color:var(--on-fill-ink);font:inherit;font-weight:600;text-decoration:none;cursor:pointer}
.mira-btn:hover{opacity:.88}
.mira-card{display:block;padding:var(--space-6);border:1px solid var(--line);border-radius:var(--radius-lg);background:var(--surface-1);color:inherit;text-decoration:none}
.mira-tabs{display:flex;flex-wrap:wrap;gap:var(--space-4)}
.mira-tabs a{color:var(--ink-muted);text-decoration:none}
.mira-tabs a:hover,.mira-tabs [aria-current]{color:var(--ink);text-decoration:underline;text-underline-offset:.4em}
`);

/** Each style is added only to pages whose HTML contains its key. */
export const ELEMENT_STYLES = {
  'class="markdown-alert-': css(`
:is(blockquote,details):where([class^=markdown-alert]){--accent:light-dark(#14589e,#95c4f7);margin:1.5rem 0;padding:.1rem 1rem;border-inline-start:3px solid var(--accent);border-radius:4px;background:color-mix(in srgb,var(--accent) 7%,transparent);color:inherit}
.markdown-alert-tip,.markdown-alert-success,.markdown-alert-hint{--accent:light-dark(#246b36,#9fd8a6)}
.markdown-alert-important,.markdown-alert-example{--accent:light-dark(#6b3bb0,#cdb2f7)}
.markdown-alert-warning,.markdown-alert-attention,.markdown-alert-question{--accent:light-dark(#855a00,#ecc069)}
.markdown-alert-caution,.markdown-alert-danger,.markdown-alert-error,.markdown-alert-failure,.markdown-alert-bug{--accent:light-dark(#a3233f,#ff9db0)}
.markdown-alert-title{margin:.7rem 0;color:var(--accent);font-weight:600}
.markdown-alert-title+p{margin-top:-.4rem}
summary.markdown-alert-title{cursor:pointer}
`),
  '<div class="foyer-docs">': css(`
.foyer-docs{max-width:calc(var(--measure) + 2.5rem);margin:auto;padding:0 1.25rem 4rem}
.foyer-docs>header{display:flex;align-items:center;justify-content:space-between;gap:.6rem 1.25rem;flex-wrap:wrap;padding:.9rem 0;border-bottom:1px solid var(--line)}
.foyer-docs>header>a{flex:9 1 auto;color:inherit;font-weight:600;text-decoration:none}
.foyer-docs>header>mira-search{flex:1 1 10rem}
.foyer-docs h1{margin-top:.7em;font-size:clamp(1.7rem,6vw,2.2rem)}
.foyer-docs nav :is(ol,ul){margin:0;padding:0;list-style:none}
.foyer-docs nav a{text-decoration:none}
.foyer-docs nav a:hover{text-decoration:underline}
.foyer-skip{position:absolute;z-index:10;top:-9rem;padding:.5rem 1rem;background:var(--surface-1)}
.foyer-skip:focus{top:.5rem}
.foyer-trail{margin-top:.9rem;color:var(--ink-muted);font-size:.875rem}
.foyer-trail li{display:inline-block;max-width:100%;padding:.15rem 0}
.foyer-trail li:not(:last-child)::after{content:"/"/"";margin:0 .5em}
.foyer-contents{margin-top:.9rem;font-size:.9rem;line-height:1.35}
.foyer-contents details{padding:0 .9rem;border:1px solid var(--line);border-radius:8px}
.foyer-contents summary{padding:.7rem 0;font-weight:600;cursor:pointer}
.foyer-contents a{display:block;padding:.4rem 0;color:var(--ink-muted)}
.foyer-contents .sub{padding-inline-start:.9rem}
.foyer-listing{margin-top:1.5rem;line-height:1.35}
.prose+.foyer-listing{margin-top:2.5rem;padding-top:1.5rem;border-top:1px solid var(--line)}
.foyer-listing ul.pages{columns:19rem;column-gap:2rem}
.foyer-listing ul.folders{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(19rem,100%),1fr));gap:.8rem;margin-bottom:1.2rem}
.foyer-listing li{position:relative;min-width:0;padding:.6rem 0;break-inside:avoid}
.foyer-listing .folders li{padding:.9rem 1rem;border:1px solid var(--line);border-radius:10px;background:var(--surface-1)}
.foyer-listing .folders a{font-weight:600}
.foyer-listing a::after{content:"";position:absolute;inset:0}
.foyer-listing small{display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:2;overflow:hidden;margin-top:.2rem;color:var(--ink-muted);font-size:.875rem}
@media(min-width:64rem){
.foyer-docs{display:grid;grid-template-columns:minmax(0,1fr) 16rem;column-gap:3rem;max-width:calc(var(--measure) + 21.5rem)}
.foyer-docs>header,.foyer-trail,.foyer-docs>main:not(.foyer-contents+*){grid-column:1/-1}
.foyer-docs>header>mira-search{flex:0 0 16rem}
.foyer-docs .prose{max-width:var(--measure)}
.foyer-contents,.foyer-contents+main{grid-row:3}
.foyer-contents{grid-column:2;position:sticky;top:1rem;align-self:start;max-height:calc(100vh - 2rem);overflow:auto}
.foyer-contents details{border:0;padding:0 .25rem}
.foyer-contents a{padding:.25rem 0}
@supports selector(::details-content){
.foyer-contents ::details-content{content-visibility:visible}
.foyer-contents summary{display:block;pointer-events:none}
}}
@media print{.foyer-docs>:not(main){display:none}}
`),
  '<div class="mira-action"': css(`
.mira-action form{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(13rem,100%),1fr));gap:1.1rem;max-width:36rem}
.mira-action form>*{min-width:0;margin:0;padding:0;border:0}
.mira-action form>:is(fieldset,:has(textarea,[type=checkbox],button)){grid-column:1/-1}
.mira-action label,.mira-action legend{font-weight:600;font-size:.95em}
.mira-action fieldset label{display:block;font-weight:400}
.mira-action small{color:var(--ink-muted);font-size:.875rem;font-weight:400}
.mira-action small[id]{display:block;margin-top:.2rem}
.mira-action :is(input:not([type=checkbox]),select,textarea){display:block;width:100%;min-height:2.9rem;margin-top:.25rem;padding:.5rem .7rem;border:1px solid var(--line-strong,gray);border-radius:8px;background:var(--surface-0);color:inherit;font:inherit}
.mira-action [type=checkbox]{width:1.15rem;height:1.15rem;margin:0 .5rem 0 0;vertical-align:-.2rem;accent-color:var(--focus)}
.mira-action :user-invalid{border-color:light-dark(#b3261e,#ffb4ab)}
.mira-action button{font:inherit;font-weight:600}
`),
  "<mira-search ": css(`
mira-search{display:block;position:relative;min-height:2.4rem;font-weight:400}
mira-search input{width:100%;height:2.4rem;padding:0 2rem 0 .9rem;border:1px solid var(--line);border-radius:999px;background:var(--surface-1);color:inherit;font:inherit;font-size:1rem}
mira-search kbd{position:absolute;top:.45rem;inset-inline-end:.9rem;color:var(--ink-muted);pointer-events:none}
mira-search input:is(:focus,:not(:placeholder-shown))+kbd{display:none}
mira-search ol{position:absolute;z-index:9;inset-inline-end:0;width:max(100%,min(26rem,100vw - 2.5rem));max-height:70vh;overflow:auto;margin:.5rem 0 0;padding:.4rem;list-style:none;border:1px solid var(--line);border-radius:14px;background:var(--surface-0);box-shadow:0 8px 28px #0003}
mira-search li>*{display:block;padding:.55rem .7rem;border-radius:9px;color:inherit;text-decoration:none;line-height:1.35}
mira-search li a:is(:hover,:focus){background:var(--surface-1)}
mira-search li small{display:block;color:var(--ink-muted)}
`),
  '<span class="hl-': css(`
.hl-comment{color:var(--ink-muted);font-style:italic}
.hl-keyword,.hl-tag,.hl-atrule,.hl-deleted{color:light-dark(#a3233f,#ff9db0)}
.hl-string,.hl-attr-value,.hl-regex,.hl-inserted{color:light-dark(#246b36,#9fd8a6)}
.hl-number,.hl-boolean,.hl-constant,.hl-property,.hl-attr-name{color:light-dark(#14589e,#95c4f7)}
.hl-function,.hl-class-name,.hl-selector,.hl-builtin{color:light-dark(#6b3bb0,#cdb2f7)}
`),
};
