export const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b2028; --soft: #5b6472;
  --line: #dde1e7; --traffic: #b9c4d4; --holds: #17794a; --broken: #c4302b; --undecided: #96610a; }
@media (prefers-color-scheme: dark) {
  :root { --page: #12151a; --card: #1b2028; --ink: #e6e9ee; --soft: #9aa4b2; --line: #303845;
    --traffic: #4a586d; --holds: #4cc38a; --broken: #ff7b72; --undecided: #e3b341; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 2rem 1.25rem; max-width: 68rem; background: var(--page);
  color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
h1 { margin: 0; font-size: 1.5rem; }
h2 { margin: 2rem 0 .75rem; font-size: 1.15rem; }
h3 { margin: 0 0 .5rem; font-size: 1rem; white-space: pre-wrap; }
h3, td, li { overflow-wrap: anywhere; }
code { font: .9em ui-monospace, monospace; }
small, th, figcaption { color: var(--soft); font-size: .85rem; font-weight: normal; }
section, .figures div { margin-bottom: .75rem; padding: 1rem; background: var(--card);
  border: 1px solid var(--line); border-radius: 8px; }
.verdict { margin: .25rem 0 1.25rem; font-size: 1.1rem; font-weight: 600; }
.holds { color: var(--holds); } .broken, .error { color: var(--broken); }
.undecided, .warning { color: var(--undecided); }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: 0 .75rem; }
.figures b { display: block; font-size: 1.5rem; }
table { width: 100%; border-collapse: collapse; table-layout: fixed; }
th, td { padding: .5rem .75rem .5rem 0; text-align: left; vertical-align: top; }
td { border-top: 1px solid var(--line); }
.place { width: 24%; } .when { width: 22%; }
.amount { width: 6.5rem; text-align: right; font-variant-numeric: tabular-nums; }
figure { margin: 0 0 1rem; }
figcaption { display: flex; justify-content: space-between; gap: 1rem; }
svg { display: block; width: 100%; height: 2rem; border-bottom: 1px solid var(--line); }
figure svg { height: 5.5rem; }
rect { fill: currentColor; } .traffic { color: var(--traffic); }
.share { display: grid; grid-template-columns: 9rem 1fr; gap: .75rem; align-items: center; }
.share svg { height: .6rem; border: 0; border-radius: 3px; background: var(--line); color: var(--soft); }
td.drawn { border: 0; }
svg.sequence { width: revert-layer; max-width: 100%; height: auto; border: 0; color: var(--soft); }
.sequence text { fill: currentColor; font-size: 12px; text-anchor: middle; }
.sequence path { fill: none; stroke: currentColor; } .sequence .lane { stroke: var(--line); }
.sequence .agent { fill: var(--ink); font-weight: 600; }
.sequence .found { color: var(--broken); font-weight: 600; stroke-width: 2; }
ul { margin: 0; padding-left: 1.25rem; white-space: pre-wrap; }
@media (max-width: 44rem) {
  body { padding: 1.25rem .75rem; }
  table, tbody, tr, td { display: block; }
  tr { padding: .5rem 0; border-top: 1px solid var(--line); }
  tr:has(th) { display: none; }
  tr:has(.drawn) { border: 0; }
  td, td.place, td.when, td.amount { width: auto; padding: .1rem 0; border: 0; text-align: left; }
  td[data-label]::before { content: attr(data-label) ': '; color: var(--soft); }
  .share { grid-template-columns: 5rem 1fr; }
}
`;
