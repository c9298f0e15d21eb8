/** What every page shares. Colours are variables, so that dark mode only redefines them. */
export const BASE_STYLES = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --inset: #f1f3f6; --line: #d8dce3; --edge: #848d9b;
  --text: #1a1f27; --muted: #545e6d; --accent: #0b6b58; --on-accent: #fff; --danger: #b3261e;
  --attention: #8a5200; --progress: #1b58b8; --done: #6b3fc4;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1216; --card: #181c22; --inset: #0f1216; --line: #2d343e; --edge: #667180;
    --text: #e7eaef; --muted: #a0aab8; --accent: #56d4b4; --on-accent: #06241d; --danger: #ff9a91;
    --attention: #f0b857; --progress: #8ab8ff; --done: #c2a5ff;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 1rem/1.55 system-ui, sans-serif; }
main { overflow-wrap: anywhere; }
h1 { margin: 0 0 .5rem; font-size: 1.6rem; line-height: 1.25; }
p { margin: .5rem 0; }
a { color: var(--accent); }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
code, pre { font: .875em/1.5 ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; }
code { padding: .1em .3em; border-radius: .25rem; background: var(--inset); }
pre { margin: .5rem 0; padding: .7rem .85rem; border: 1px solid var(--line); border-radius: .5rem; background: var(--inset); white-space: pre-wrap; }
input, select, textarea { width: 100%; padding: .6rem .75rem; border: 1px solid var(--edge); border-radius: .5rem; background: var(--card); color: inherit; font: inherit; }
.brand { display: flex; align-items: center; gap: .5rem; color: inherit; font-size: 1.15rem; font-weight: 700; text-decoration: none; }
.brand svg { width: 1.6rem; color: var(--accent); }
.card { border: 1px solid var(--line); border-radius: .85rem; background: var(--card); }
.button { display: inline-block; padding: .65rem 1.2rem; border: 0; border-radius: .5rem; background: var(--accent); color: var(--on-accent); font: inherit; font-weight: 600; text-decoration: none; cursor: pointer; }
.button:hover { filter: brightness(1.1); }
.muted { color: var(--muted); }
.notice { margin: 1rem 0; padding: .6rem .85rem; border-left: 3px solid var(--danger); background: var(--inset); }
`;

/** For a page that is one card in a narrow column. */
export const CARD_STYLES = `${BASE_STYLES}
header, main { max-width: 44rem; margin: 0 auto; padding: 0 1rem; }
header { padding-block: 1.5rem 1rem; }
main { padding-bottom: 3rem; }
h2, legend { margin: 1.75rem 0 .25rem; padding: 0; font-size: 1.1rem; font-weight: 700; }
pre { user-select: all; }
fieldset { min-width: 0; margin: 1.5rem 0 0; padding: 0; border: 0; }
legend { margin-top: 0; }
label { display: block; margin: 1rem 0 .25rem; font-weight: 600; }
input[aria-invalid="true"] { border-color: var(--danger); outline-color: var(--danger); }
dl { display: grid; grid-template-columns: 7rem 1fr; gap: .6rem 1rem; margin: 1.25rem 0; }
dt { color: var(--muted); }
dd { margin: 0; }
ol { margin: .5rem 0 0; padding-left: 1.4rem; }
li + li, ol + p.hint { margin-top: 1.1rem; }
li::marker { color: var(--muted); font-weight: 700; }
.card { padding: clamp(1.1rem, 4vw, 2rem); }
.actions { margin: 1.5rem 0 0; }
.hint { color: var(--muted); }
.hint, .problem { margin: .3rem 0 0; font-size: .9rem; }
.problem { color: var(--danger); font-weight: 600; }
@media (max-width: 30rem) {
  dl { grid-template-columns: 1fr; gap: 0; }
  dd { margin-bottom: .7rem; }
  .button { width: 100%; text-align: center; }
}
`;
