import { html } from 'hono/html';
import { ANSWER_WORDS, arrow, type Markup, shorten, worse } from './parts.ts';
import { chord, coordinates, type Seat, seatOnRing } from './ring.ts';
import { pairKey } from '../../../model/route.ts';
import { type Answer, worstFirst } from '../../../model/outcome.ts';

interface Edge {
  from: string;
  to: string;
  answer: Answer;
  href: string;
}

// With more agents than this, level labels would collide, so they point outwards.
const MAX_LEVEL_LABELS = 12;
const LABEL_LENGTH = 26;
const LABEL_ROOM = 190;
const SEAT_SPACING = 19;

/** The worst route from each agent to each other, in the order of drawing: the worst on top. */
function worstEdges(routes: readonly Edge[]): Edge[] {
  const byPair = new Map<string, Edge>();
  for (const route of routes.toSorted((a, b) => worstFirst(b.answer, a.answer))) {
    const key = pairKey(route.from, route.to);
    byPair.delete(key);
    byPair.set(key, route);
  }
  return [...byPair.values()];
}

function label(name: string, { x, angle }: Seat, isDense: boolean): Markup {
  const text = shorten(name, LABEL_LENGTH);
  if (!isDense && Math.abs(x) < 90)
    return html`<text y="${angle > 180 ? -24 : 24}" text-anchor="middle">${text}</text>`;
  const side = x < 0 ? -1 : 1;
  const turn = isDense ? (side < 0 ? angle + 180 : angle) : 0;
  return html`<text
    x="${side * (isDense ? 11 : 18)}"
    transform="rotate(${turn.toFixed(1)})"
    text-anchor="${side < 0 ? 'end' : 'start'}"
    >${text}</text
  >`;
}

const ARROWHEADS = Object.keys(ANSWER_WORDS).map(
  (answer) =>
    html`<marker
      id="to-${answer}"
      class="${answer}"
      markerUnits="userSpaceOnUse"
      markerWidth="11"
      markerHeight="10"
      refX="7"
      refY="5"
      orient="auto"
      ><path d="M0 0.5L11 5L0 9.5z"
    /></marker>`,
);

/** Agents on a ring, with an arrow from each sender to its receiver. Pointing at an agent picks out its arrows. */
export function graph(routes: readonly Edge[], hrefOf: (agent: string) => string): Markup {
  const edges = worstEdges(routes);
  const pairs = edges.map(({ from, to }) => [from, to] as const);
  const agents = new Set(pairs.flat()).size;
  const isDense = agents > MAX_LEVEL_LABELS;
  const round = Math.max(170, (agents * SEAT_SPACING) / (2 * Math.PI));
  const radius = isDense
    ? { x: round, y: round }
    : { x: 260, y: agents < 3 ? 20 : 90 + agents * 10 };
  const seats = seatOnRing(pairs, radius);

  const own = new Map(
    [...seats.keys()].map((name) => [name, { answer: 'yes' as Answer, lines: [] as Markup[] }]),
  );
  const links = edges.map(({ from, to, answer, href }) => {
    const [start, end] = [seats.get(from), seats.get(to)];
    const shape = start && end && chord(start, end, isDense);
    const line = html`<path class="edge ${answer}" d="${shape}" marker-end="url(#to-${answer})" />`;
    for (const agent of [own.get(from), own.get(to)]) {
      agent?.lines.push(line);
      if (agent) agent.answer = worse(answer, agent.answer);
    }
    // The table below has the same links for the keyboard.
    return html`<a href="${href}" tabindex="-1"
      ><title>${arrow({ from, to })}: ${ANSWER_WORDS[answer]}</title
      ><path class="reach" d="${shape}" />${line}</a
    >`;
  });
  const nodes = [...seats].map(
    ([name, seat]) =>
      html`<a class="agent ${own.get(name)?.answer}" href="${hrefOf(name)}">
        <title>${name}</title>
        <g class="own">${own.get(name)?.lines}</g>
        <g transform="translate(${coordinates(seat)})"
          ><circle r="${isDense ? 5.5 : 10}" />${label(name, seat, isDense)}</g
        >
      </a>`,
  );

  const longest = [...seats.keys()].reduce((most, name) => Math.max(most, name.length), 0);
  const room = Math.min(LABEL_ROOM, 25 + longest * 7);
  const [width, height] = [
    radius.x + (isDense ? room : room * 1.3),
    radius.y + (isDense ? room : 45),
  ].map((half) => Math.round(2 * half)) as [number, number];
  return html`<div class="scroll">
      <svg
        class="graph ${isDense && 'dense'}"
        width="${width}"
        height="${height}"
        viewBox="${-width / 2} ${-height / 2} ${width} ${height}"
        aria-label="The agents and the routes between them"
      >
        <defs>${ARROWHEADS}</defs>
        <g class="edges">${links}</g>
        ${nodes}
      </svg>
    </div>
    <div class="row legend">
      ${Object.entries(ANSWER_WORDS).map(([answer, word]) => html`<span><i class="${answer}"></i>${word}</span>`)}
      <span>Arrows point to the receiver.</span>
    </div>`;
}
