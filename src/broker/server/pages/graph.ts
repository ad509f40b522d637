import { html } from 'hono/html';
import { obtain } from '../../../support/lists.ts';
import { count } from '../../../support/text.ts';
import { type Frame, layOut, type Point } from './graph-layout.ts';
import { digits, type Markup, shorten } from './parts.ts';
import { type State, STATES, worseState } from './states.ts';

/** An agent, or a whole team. */
export interface Box {
  name: string;
  href: string;
  isTeam?: boolean;
  /** The team in whose frame it stands. */
  team?: string;
}

interface Arrow {
  from: Box;
  to: Box;
  state: State;
  href: string;
}

// More than this cannot be read, and would take too long to lay out.
export const [MAX_BOXES, MAX_ARROWS] = [40, 50];
const LABEL_LENGTH = 26;
/** The widths above which a phone, and any screen, shows the graph smaller than it is. */
const [NARROW, WIDE] = [330, 1130];

const LEGEND = { yes: 'Compatible', no: 'Broken', unknown: 'Unknown or waived', none: 'No pact' };

const ARROWHEADS = Object.keys(LEGEND).map(
  // prettier-ignore
  (tone) => html`<marker id="to-${tone}" class="${tone}" markerUnits="userSpaceOnUse" markerWidth="10" markerHeight="9" refX="9" refY="4.5" orient="auto"><path d="M0 0L10 4.5L0 9z" /></marker>`,
);

const labelOf = ({ name }: Box): string => shorten(name, LABEL_LENGTH);

/** A smooth line that bends at each inner point. */
function curve(points: Point[]): string {
  const at = ({ x, y }: Point): string => `${Math.round(x)} ${Math.round(y)}`;
  const bends = points.slice(1, -1).map((point, index) => {
    const next = points[index + 2]!;
    const halfway = { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 };
    return `Q${at(point)} ${at(halfway)}`;
  });
  return `M${at(points[0]!)}${bends.join('')}L${at(points.at(-1)!)}`;
}

// prettier-ignore
const rectangle = ({ x, y, width, height }: Frame): Markup =>
  html`<rect x="${x - width / 2}" y="${y - height / 2}" width="${width}" height="${height}" rx="8" />`;

/** The first of the arrows between each two boxes, as far as there is room. */
function chooseArrows(all: readonly Arrow[]): { boxes: Box[]; arrows: Arrow[]; total: number } {
  const [boxes, arrows] = [new Set<Box>(), [] as Arrow[]];
  const reached = new Map<Box, Set<Box>>();
  let total = 0;
  for (const arrow of all) {
    const { from, to } = arrow;
    const targets = obtain(reached, from, () => new Set());
    if (targets.has(to)) continue;
    targets.add(to);
    if (from !== to) total++;
    const fits = new Set([...boxes, from, to]).size <= MAX_BOXES && arrows.length < MAX_ARROWS;
    if (!fits) continue;
    boxes.add(from).add(to);
    if (from !== to) arrows.push(arrow);
  }
  return { boxes: [...boxes], arrows, total };
}

/** `all` has the worst first. Pointing at a box picks out its arrows. */
export async function graph(all: readonly Arrow[], note?: string): Promise<Markup> {
  const { boxes, arrows, total } = chooseArrows(all);
  const teams = [...new Set(boxes.flatMap(({ team }) => team ?? []))];
  const drawing = await layOut({
    boxes: boxes.map((box) => ({
      width: 26 + Math.round(labelOf(box).length * 7.6),
      team: box.team === undefined ? undefined : teams.indexOf(box.team),
    })),
    arrows: arrows.map(({ from, to }) => [boxes.indexOf(from), boxes.indexOf(to)]),
  });
  const shapes = drawing.arrows.map(curve);
  const lines = arrows.map(({ state }, index) => {
    const [tone] = STATES[state];
    return html`<path class="edge ${tone}" d="${shapes[index]}" marker-end="url(#to-${tone})" />`;
  });
  const frames = [...drawing.teams].map(([team, frame]) => {
    const [x, y] = [frame.x - frame.width / 2 + 8, frame.y - frame.height / 2];
    const name = shorten(teams[team]!, LABEL_LENGTH);
    return html`<g class="team">${rectangle(frame)}<text x="${x}" y="${y}">${name}</text></g>`;
  });
  // The table below has the same links for the keyboard.
  const edges = arrows.map(
    // prettier-ignore
    ({ from, to, state, href }, index) =>
      html`<a href="${href}" tabindex="-1"><title>${from.name} → ${to.name}: ${STATES[state][1]}</title><path class="reach" d="${shapes[index]}" />${lines[index]}</a>`,
  );
  const nodes = boxes.map((box, index) => {
    const isOwn = ({ from, to }: Arrow): boolean => from === box || to === box;
    const worst = all
      .filter(isOwn)
      .reduce<State>((state, arrow) => worseState(state, arrow.state), 'compatible');
    const frame = drawing.boxes[index]!;
    return html`<a
      class="${box.isTeam ? 'folded' : 'agent'} ${STATES[worst][0]}"
      href="${box.href}"
    >
      <title>${box.name}</title>
      <g class="own">${lines.filter((_, at) => isOwn(arrows[at]!))}</g>
      ${rectangle(frame)}<text x="${frame.x}" y="${frame.y}">${labelOf(box)}</text>
    </a>`;
  });
  const { left, top, width, height } = drawing;
  const cut =
    arrows.length < total &&
    `Of ${count(total, 'connection')}, the worst ${digits(arrows.length)} are drawn. Search, or choose a box, to see others.`;
  return html`<section class="card drawing">
    ${
      width > NARROW &&
      html`<label class="enlarge ${width > WIDE && 'always'}"
        ><input type="checkbox" /> Show at full size, and scroll sideways</label
      >`
    }
    <div class="scroll">
      <svg
        class="graph"
        width="${width}"
        height="${height}"
        viewBox="${left} ${top} ${width} ${height}"
        aria-label="The agents and the routes between them"
      >
        <defs>${ARROWHEADS}</defs>
        ${frames}
        <g class="edges">${edges.toReversed()}</g>
        ${nodes}
      </svg>
    </div>
    <div class="row legend">
      ${Object.entries(LEGEND).map(([tone, word]) => html`<span><i class="${tone}"></i>${word}</span>`)}
      <span>Arrows point to the receiver.</span>
    </div>
    ${(note || cut) && html`<p class="legend">${note} ${cut}</p>`}
  </section>`;
}
