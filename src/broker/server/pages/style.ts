/** The one style sheet. Colour never stands alone: each state also has a mark or a line pattern. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f6f7f9, #0f1218);
  --card: light-dark(#fff, #171b23);
  --inset: light-dark(#f3f4f7, #1f2530);
  --line: light-dark(#e0e3e9, #2b3240);
  --text: light-dark(#1b2130, #e4e8f0);
  --soft: light-dark(#5b6577, #9aa5b8);
  --accent: light-dark(#3b4fd1, #9db0ff);
  --tone: var(--soft);
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
}
.yes { --tone: light-dark(#15733f, #5fd08f); }
.no { --tone: light-dark(#bd2233, #ff8a92); }
.unknown { --tone: light-dark(#8a5a00, #f0bd55); }
.none { --tone: var(--soft); }

* { box-sizing: border-box; }
body {
  margin: 0; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, -apple-system, 'Segoe UI', sans-serif;
}
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
h1, h2, h3, p, li, dd { overflow-wrap: anywhere; }
h1 a { color: inherit; }
h1 .chip { vertical-align: middle; letter-spacing: 0; }
td > time { font-size: 0.85em; }
td:has(> time) { min-width: 7.5em; }
h1 { font-size: 1.6rem; line-height: 1.25; letter-spacing: -0.02em; margin: 0; }
h2 { font-size: 1.05rem; margin: 0; }
h3, th, dt, label span {
  font-size: 0.72rem; font-weight: 600; letter-spacing: 0.06em; text-transform: uppercase; color: var(--soft);
}
h3 { margin: 1.25rem 0 0.5rem; }
p { margin: 0.4rem 0; }
code, pre { font: 0.86em/1.55 var(--mono); }
pre {
  margin: 0.4rem 0; padding: 0.75rem 1rem; max-height: 28rem; overflow: auto;
  background: var(--inset); border-radius: 8px; white-space: pre-wrap; overflow-wrap: anywhere;
}
pre.command { user-select: all; }
summary { cursor: pointer; color: var(--accent); margin-top: 0.5rem; }
.soft { color: var(--soft); font-weight: 400; }
.links { display: inline-flex; flex-wrap: wrap; align-items: baseline; gap: 0 0.9rem; }
a .version { color: inherit; }
.version { font-family: var(--mono); font-size: 0.82em; font-weight: 400; color: var(--soft); }

header { background: var(--card); border-bottom: 1px solid var(--line); }
header nav, main { max-width: 76rem; margin: auto; padding: 0 1.5rem; }
header nav { display: flex; flex-wrap: wrap; gap: 0 1.5rem; }
header a { padding: 0.85rem 0; color: var(--soft); border-bottom: 2px solid transparent; }
header a:hover { color: var(--text); text-decoration: none; }
header a[aria-current] { color: var(--text); border-color: var(--accent); }
header .brand { color: var(--text); font-weight: 700; margin-right: 1rem; }
main { padding-block: 2rem 4rem; display: grid; grid-template-columns: minmax(0, 1fr); gap: 1.25rem; }

.row { display: flex; flex-wrap: wrap; align-items: center; gap: 0.5rem 0.75rem; }
.row > * { min-width: 0; max-width: 100%; }
.spread { justify-content: space-between; }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 12px; padding: 1.25rem; }
.card.flush { padding: 0; }
.card.flush > h2, .card.flush > p { padding: 0.85rem 1.25rem; margin: 0; }
.card.flush > .note { padding-top: 0; margin-top: -0.7rem; font-size: 0.9rem; }
.card.flush > .pager { border-top: 1px solid var(--line); font-size: 0.9rem; }
p.card { margin: 0; }
#rejections:has(.chip.no) { border-color: light-dark(#bd2233, #ff8a92); }
.callout { border-left: 4px solid var(--tone); }
.empty { text-align: center; padding: 3rem 1.5rem; color: var(--soft); }
.empty pre { display: inline-block; text-align: left; color: var(--text); }
.columns { display: grid; grid-template-columns: minmax(0, 1fr) 18rem; gap: 1.25rem; align-items: start; }
.stack { display: grid; grid-template-columns: minmax(0, 1fr); gap: 1.25rem; }

.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: 1rem; }
.tiles .card { padding: 0.8rem 1.25rem; color: var(--soft); }
.tiles a:hover { text-decoration: none; border-color: var(--tone); }
.tiles strong { display: block; font-size: 1.7rem; line-height: 1.2; color: var(--text); }
.tiles :is(.yes, .no, .unknown) strong { color: var(--tone); }

.chip {
  display: inline-block; padding: 0.05rem 0.6rem; border-radius: 1rem; white-space: nowrap;
  font-size: 0.8rem; font-weight: 600; color: var(--tone);
  background: color-mix(in srgb, var(--tone) 11%, transparent);
}
.chip.live { --tone: var(--accent); white-space: normal; }
.toned { color: var(--tone); }
.tabs { display: flex; flex-wrap: wrap; padding: 3px; border-radius: 9px; background: var(--line); }
.tabs a { padding: 0.25rem 0.8rem; border-radius: 7px; color: var(--text); overflow-wrap: anywhere; }
.tabs a[aria-current] { background: var(--card); font-weight: 600; }

form.question { align-items: end; }
.unasked, .question:has(option:checked:not([selected])) ~ .answer { display: none; }
.question:has(option:checked:not([selected])) ~ .unasked { display: block; }
label span { display: block; margin-bottom: 0.2rem; }
input, select, button {
  font: inherit; height: 2.3rem; max-width: 15rem; padding: 0 0.7rem; border-radius: 8px;
  color: inherit; background: var(--card); border: 1px solid var(--line);
}
input[type='search'] { width: 15rem; }
button { padding: 0 1.1rem; font-weight: 600; cursor: pointer; border: 0; color: var(--card); background: var(--accent); }

.scroll { overflow-x: auto; }
.card:not(.flush) > table { margin-top: 0.5rem; }
table { width: 100%; border-collapse: collapse; font-size: 0.9rem; }
th, td { padding: 0.55rem 0.75rem; text-align: left; vertical-align: baseline; max-width: 28rem; }
.card:has(> table) { overflow-x: auto; }
td { overflow-wrap: break-word; }
th { white-space: nowrap; }
td .chip { margin-block: -0.2rem; }
td { border-top: 1px solid var(--line); }
.flush :is(th, td):first-child { padding-left: 1.25rem; }
.card:not(.flush) :is(th, td):first-child { padding-left: 0; }
tbody tr:hover { background: color-mix(in srgb, var(--inset) 60%, transparent); }

.evidence { display: grid; grid-template-columns: 6rem minmax(0, 1fr); margin: 1rem 0 0; align-items: baseline; }
.evidence > * { margin: 0; padding: 0.6rem 0; }
.findings { list-style: none; margin: 0.5rem 0 0; padding: 0; display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.5rem; }
.findings li { padding: 0.5rem 0.85rem; border-left: 3px solid var(--tone); border-radius: 0 8px 8px 0; background: var(--inset); }
.findings li > code { font-weight: 700; color: var(--tone); }
.findings p { margin: 0.15rem 0 0; }
.reasons { margin: 0.5rem 0; padding-left: 1.25rem; }
.reasons > li { margin: 0.4rem 0; }
.facts { display: flex; flex-wrap: wrap; gap: 0.75rem 3rem; margin: 0 0 0.75rem; }
.facts dd { margin: 0.15rem 0 0; }
.chart { display: block; width: 100%; height: 7rem; margin: 0.75rem 0 0.25rem; border-bottom: 1px solid var(--line); }
.chart rect { fill: var(--tone); fill-opacity: 0.75; }
.history { list-style: none; margin: 0.75rem -0.6rem 0; padding: 0; }
.history a { display: block; padding: 0.45rem 0.6rem; border-radius: 8px; color: var(--text); font-size: 0.9rem; }
.history a:hover, .history a[aria-current] { background: var(--inset); text-decoration: none; }
.history a[aria-current] { box-shadow: inset 3px 0 var(--accent); }

.graph { display: block; margin: 0 auto 0.75rem; max-width: 100%; height: auto; }
.enlarge { display: none; margin-bottom: 0.5rem; font-size: 0.85rem; color: var(--soft); }
.enlarge.always { display: block; }
.enlarge input { height: auto; }
.drawing:has(:checked) .graph { max-width: none; }
.graph .edge { fill: none; stroke: var(--tone); stroke-width: 1.5; }
.graph .edge.no { stroke-width: 2.75; }
.graph .edge.unknown { stroke-dasharray: 6 4; }
.graph .edge.none { stroke-dasharray: 2 3; }
.graph .reach { fill: none; stroke: transparent; stroke-width: 9; }
.graph marker path { fill: var(--tone); }
.graph > a { text-decoration: none; }
.graph > a > rect { fill: var(--card); stroke: var(--tone); stroke-width: 1.25; }
.graph > .folded > rect { fill: color-mix(in srgb, var(--tone) 16%, var(--card)); }
.graph > .no > rect { stroke-width: 2.5; }
.graph text { fill: var(--text); font-size: 13px; dominant-baseline: central; text-anchor: middle; }
.graph .team rect { fill: var(--inset); stroke: var(--line); }
.graph .team text {
  fill: var(--soft); font-size: 12px; font-weight: 600; text-anchor: start;
  stroke: var(--card); stroke-width: 4; paint-order: stroke;
}
.graph .own { display: none; pointer-events: none; }
.graph > a:is(:hover, :focus) .own { display: inline; }
.graph:has(> a:is(:hover, :focus)) .edges { opacity: 0.12; }
.legend { justify-content: center; text-align: center; gap: 0.25rem 1.5rem; font-size: 0.85rem; color: var(--soft); }
.legend i { display: inline-block; width: 1.6rem; margin-right: 0.4rem; vertical-align: middle; border-top: 2px solid var(--tone); }
.legend .no { border-top-width: 3px; }
.legend .unknown { border-top-style: dashed; }
.legend .none { border-top-style: dotted; }

@media (max-width: 60rem) {
  header nav, main { padding-inline: 1rem; }
  header nav { column-gap: 1rem; }
  header a { padding: 0.5rem 0; }
  header .brand { margin-right: 0; }
  main { padding-top: 1.25rem; }
  h1 { font-size: 1.3rem; }
  .tiles { grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 0.5rem; }
  .tiles .card { padding: 0.5rem 0.7rem; font-size: 0.8rem; line-height: 1.25; }
  .tiles strong { font-size: 1.3rem; }
  .enlarge { display: block; }
  .drawing { padding: 0.75rem; }
  .columns, .evidence { grid-template-columns: minmax(0, 1fr); }
  .evidence dt { padding-bottom: 0; }
  thead, td:empty, td:has(> :only-child:empty) { display: none; }
  table, tbody { display: block; }
  tr { display: flex; flex-wrap: wrap; gap: 0.4rem 1.1rem; padding: 0.75rem 0; border-top: 1px solid var(--line); }
  .flush tr { padding-inline: 1.25rem; }
  .flush > table:first-child tr:first-child { border: 0; }
  td, .flush td:first-child { padding: 0; border: 0; min-width: 0; overflow-wrap: anywhere; }
  td::before { content: attr(data-label); display: block; font-size: 0.7rem; color: var(--soft); }
  td .chip { margin: 0; }
}
`;

export const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
<rect width="32" height="32" rx="7" fill="#3b4fd1"/>
<path d="M8 17l6 6 10-13" fill="none" stroke="#fff" stroke-width="4" stroke-linecap="round" stroke-linejoin="round"/>
</svg>`;
