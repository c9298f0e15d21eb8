import { BASE_STYLES } from "../styles.ts";

const FRAME = `
body { font-size: .9375rem; }
header { display: flex; flex-wrap: wrap; align-items: center; gap: 0 1.75rem; padding: 0 1.5rem; border-bottom: 1px solid var(--line); background: var(--card); }
nav { display: flex; flex: 1; gap: 1.25rem; overflow-x: auto; }
nav a { padding: .95rem 0 .8rem; border-bottom: 2px solid transparent; color: var(--muted); font-weight: 600; text-decoration: none; white-space: nowrap; outline-offset: -2px; }
nav a:hover, nav a[aria-current="page"] { color: var(--text); }
nav a[aria-current="page"] { border-color: var(--accent); }
main { max-width: 92rem; margin: 0 auto; padding: 1.5rem 1.5rem 3rem; }
h1 { margin: 0; font-size: 1.5rem; }
h1 .badge { vertical-align: .2em; }
h2 { margin: 0 0 .6rem; font-size: 1.05rem; line-height: 1.3; }
h3 { margin: 1rem 0 .25rem; font-size: 1em; }
.skip { position: absolute; top: -4rem; left: .5rem; padding: .5rem 1rem; background: var(--card); }
.skip:focus { top: .5rem; }
.account, .filter, .buttons { display: flex; flex-wrap: wrap; align-items: center; gap: .5rem; }
body:not(.offline) .when-offline { display: none; }
.heading { display: flex; flex-wrap: wrap; align-items: end; justify-content: space-between; gap: .75rem 1.5rem; margin-bottom: 1.25rem; }
.heading p { margin: .2rem 0; }
.filter { align-items: stretch; }
.filter select { width: auto; max-width: 15rem; padding: .45rem .6rem; }
.rule { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: .5rem 1rem; }
.rule form.buttons { margin: 0; }
.search { display: flex; gap: .5rem; }
.column { max-width: 60rem; margin: 0 auto; }
.split, .halves { display: grid; gap: 0 1rem; }
.split { grid-template-columns: minmax(0, 1fr) minmax(0, 22rem); }
.halves { align-items: start; grid-template-columns: repeat(auto-fit, minmax(min(100%, 32rem), 1fr)); }
.flowing { columns: 32rem; column-gap: 1rem; }
.flowing > * { break-inside: avoid; }
.section { margin: 1.75rem 0 .75rem; }
`;

const PARTS = `
.small { font-size: .8125rem; }
.plain { margin: .5rem 0; padding: 0; list-style: none; }
.panel { min-width: 0; margin-bottom: 1rem; padding: 1.1rem 1.25rem; }
.panel > :first-child { margin-top: 0; }
.panel > :last-child { margin-bottom: 0; }
.panel .plain:not(.timeline) li + li { margin-top: .3rem; }
.empty { padding: 3rem 1.5rem; border-style: dashed; text-align: center; }
.button, .quiet { padding: .45rem .9rem; }
.quiet { display: inline-block; flex: none; border: 1px solid var(--edge); border-radius: .5rem; background: var(--card); color: inherit; font: inherit; text-decoration: none; cursor: pointer; }
.quiet:hover { background: var(--inset); }
.account .quiet { padding: .2rem .6rem; border-color: var(--line); }
form.buttons { margin-top: .75rem; }
.buttons label { width: 100%; font-weight: 600; }
.settling form.buttons { pointer-events: none; opacity: .6; }
.neutral { --tone: var(--muted); } .progress { --tone: var(--progress); } .attention { --tone: var(--attention); }
.danger { --tone: var(--danger); } .good { --tone: var(--accent); } .done { --tone: var(--done); }
.badge { display: inline-block; padding: .05rem .55rem; border-radius: 1rem; background: color-mix(in srgb, var(--tone) 12%, var(--card)); color: var(--tone); font-size: .78rem; font-weight: 600; line-height: 1.6; }
.prose p, .prose ul, .prose ol { margin: .25rem 0; }
.prose pre code { padding: 0; }
blockquote { margin: .5rem 0; padding-left: .9rem; border-left: 3px solid var(--line); }
.scrolls { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; overflow-wrap: normal; font-variant-numeric: tabular-nums; }
th, td { padding: .45rem 1rem .45rem 0; text-align: left; vertical-align: baseline; }
th { color: var(--muted); font-size: .8125rem; white-space: nowrap; }
td { border-top: 1px solid var(--line); }
td .badge, time { white-space: nowrap; }
meter { width: 5rem; }
dd { margin: 0; }
.facts { display: grid; grid-template-columns: max-content 1fr; gap: .35rem 1.25rem; margin: 0; }
.facts dt { color: var(--muted); }
`;

const GOALS = `
.lanes { display: grid; grid-template-columns: repeat(6, minmax(0, 1fr)); gap: .75rem; }
.lane { padding: .7rem .55rem; border-radius: .85rem; background: color-mix(in srgb, var(--line) 35%, var(--page)); }
.lane h2 { display: flex; justify-content: space-between; gap: .5rem; margin: 0 .3rem; font-size: .875rem; }
.lane ul { display: grid; gap: .5rem; margin-bottom: 0; }
.lane > a { display: block; margin: .6rem .3rem 0; }
.count { color: var(--muted); white-space: nowrap; }
.tiles { display: grid; grid-template-columns: repeat(auto-fill, minmax(14rem, 1fr)); gap: .75rem; }
.goal { position: relative; display: grid; align-content: start; gap: .25rem; padding: .65rem .75rem; border-radius: .6rem; }
.goal:hover { border-color: var(--edge); }
.goal a, .decision h2 a { color: inherit; font-weight: 600; line-height: 1.3; text-decoration: none; }
.goal a::after { content: ""; position: absolute; inset: 0; }
article.decision { border-left: 4px solid var(--attention); }
.decision > :first-child { margin: 0 0 .15rem; }
.decision h2 { font-size: 1.15rem; }
.decision h2 a:hover { text-decoration: underline; }
.question + .question, .question ~ form { margin-top: 1rem; border-top: 1px solid var(--line); }
.question ~ form { padding-top: 1rem; }
.risks { margin: .75rem 0; padding: .1rem .9rem .4rem; border-radius: .5rem; background: color-mix(in srgb, var(--attention) 10%, var(--card)); }
.risks h3 { margin-top: .4rem; color: var(--attention); }
.draft { margin: .75rem 0; border: 1px solid var(--line); border-radius: .5rem; }
.draft figcaption { display: flex; justify-content: space-between; gap: 1rem; overflow-wrap: normal; padding: .4rem .8rem; border-bottom: 1px solid var(--line); font-size: .8125rem; }
.draft pre { max-height: 26rem; margin: 0; padding: .4rem 0; overflow: auto; border: 0; border-radius: 0 0 .5rem .5rem; }
.draft pre span { display: block; padding: 0 .8rem; }
.draft .file { font-weight: 700; }
.draft span + .file { margin-top: .6rem; }
.added { background: color-mix(in srgb, var(--accent) 15%, transparent); }
.removed { background: color-mix(in srgb, var(--danger) 15%, transparent); }
.timeline > li { position: relative; margin-left: .35rem; padding: 0 0 .85rem 1.2rem; border: 0 solid var(--line); border-left-width: 2px; --dot: var(--edge); }
.timeline > li:last-child { padding-bottom: 0; border-color: transparent; }
.timeline > li::before { content: ""; position: absolute; top: .2rem; left: -.55rem; width: 1rem; height: 1rem; border: 3px solid var(--card); border-radius: 50%; background: var(--dot); }
.timeline > li > :first-child { display: flex; justify-content: space-between; gap: 1rem; }
.timeline > .command, .timeline > .gate { --dot: var(--attention); }
.timeline > .turn { --dot: var(--progress); }
.timeline > .write { --dot: var(--accent); }
`;

const FIGURES = `
.headlines { display: grid; grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)); gap: 1rem; margin: 0 0 1rem; }
.headlines > div { padding: .9rem 1.1rem; border: 1px solid var(--line); border-radius: .85rem; background: var(--card); }
.headlines .value { font-size: 1.9rem; line-height: 1.3; }
.value { font-weight: 700; font-variant-numeric: tabular-nums; }
.value.muted { font-weight: 400; }
.figures { margin: 0; }
.figures > div { display: grid; grid-template-columns: 1fr max-content; gap: 0 1rem; padding: .45rem 0; border-top: 1px solid var(--line); }
.chart { margin: 0; }
.chart svg { display: block; width: 100%; height: 9rem; border-top: 1px dashed var(--line); border-bottom: 1px solid var(--edge); }
.chart rect { fill: var(--tone); }
.chart figcaption { display: flex; justify-content: space-between; gap: .5rem; margin-top: .35rem; text-align: center; }
.chart figcaption > span:nth-child(odd), .key { white-space: nowrap; }
.key { display: inline-block; margin: 0 .4rem; }
.key::before { content: ""; display: inline-block; width: .65rem; height: .65rem; margin-right: .3rem; border-radius: .15rem; background: var(--tone); }
.graph { display: flex; flex-wrap: wrap; align-items: start; gap: 1.25rem 2.5rem; padding: 1.25rem; }
.graph svg { flex: none; font-size: .75rem; fill: var(--muted); }
.node rect { fill: color-mix(in srgb, var(--tone) 7%, var(--card)); stroke: var(--tone); }
a:hover .node rect { stroke-width: 2; }
.node .title { fill: var(--text); font-size: .8125rem; font-weight: 600; }
.node .status { fill: var(--tone); font-weight: 600; }
.edge path { fill: none; stroke: var(--edge); stroke-width: 1.5; }
.edge.pending path:not(.tip) { stroke-dasharray: 5 4; }
.edge .tip { fill: var(--edge); }
.edge text { font-size: .7rem; paint-order: stroke; stroke: var(--card); stroke-width: 4; }
`;

const NARROW = `
@media (max-width: 75rem) { .lanes { grid-template-columns: repeat(3, minmax(0, 1fr)); } }
@media (max-width: 56rem) {
  header { padding: .6rem 1rem 0; }
  nav { order: 1; flex-basis: 100%; gap: .9rem; font-size: .875rem; }
  .account { margin-left: auto; }
  main { padding: 1rem 1rem 2rem; }
  .split { grid-template-columns: minmax(0, 1fr); }
}
@media (max-width: 42rem) {
  .lanes { grid-template-columns: minmax(0, 1fr); }
  .panel { padding: 1rem; }
  nav { display: grid; grid-template-columns: repeat(3, 1fr); gap: 0; margin-top: .25rem; text-align: center; }
  nav a { padding: .55rem 0; }
  table { min-width: 30rem; }
  .filter select { max-width: 9.5rem; }
}
`;

export const DASHBOARD_STYLES = BASE_STYLES + FRAME + PARTS + GOALS + FIGURES + NARROW;
