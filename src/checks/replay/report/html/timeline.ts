import { html } from 'hono/html';
import { printable, shorten } from '../../../../support/text.ts';
import { clockOf, type TimelineStep } from '../../../conversation/timeline.ts';
import type { Markup } from './charts.ts';

const [CLOCK_WIDTH, LANE_WIDTH, ROW_HEIGHT, HEAD] = [90, 220, 34, 7];
const MAX_LABEL = 32;

const label = (text: string): string => printable(shorten(text, MAX_LABEL));

/** A sequence diagram: a lane for each agent, and an arrow for each message. */
export function sequenceOf(steps: readonly TimelineStep[]): Markup {
  const agents = [...new Set(steps.flatMap(({ from, to }) => [from, to]))];
  const laneOf = (agent: string): number =>
    CLOCK_WIDTH + LANE_WIDTH * (agents.indexOf(agent) + 0.5);
  const [width, height] = [
    CLOCK_WIDTH + LANE_WIDTH * agents.length,
    ROW_HEIGHT * (steps.length + 1),
  ];
  const lanes = agents.map(
    (agent) =>
      html`<text x="${laneOf(agent)}" y="14" class="agent">${label(agent)}</text>
        <path d="M${laneOf(agent)} 20V${height}" class="lane" />`,
  );
  const arrows = steps.map((step, row) => {
    const [end, y] = [laneOf(step.to), ROW_HEIGHT * (row + 1.5)];
    const start = step.from === step.to ? end - LANE_WIDTH / 2 : laneOf(step.from);
    const back = Math.sign(start - end) * HEAD;
    return html`<g class="${step.isFinding ? 'found' : ''}">
      <text x="${CLOCK_WIDTH / 2}" y="${y + 4}">${clockOf(step)}</text>
      <text x="${(start + end) / 2}" y="${y - 6}">${label(step.type)}</text>
      <path d="M${start} ${y}H${end}m${back} -4l${-back} 4l${back} 4" />
    </g>`;
  });
  const bodies = steps.map(
    ({ type, body }) =>
      body !== undefined && html`<li>${printable(type)} <code>${printable(body)}</code></li>`,
  );
  return html`<svg
      class="sequence"
      width="${width}"
      viewBox="0 0 ${width} ${height}"
      role="img"
      aria-label="The messages around the first"
    >
      ${lanes}${arrows}
    </svg>
    ${
      bodies.some(Boolean) &&
      html`<ol>
        ${bodies}
      </ol>`
    }`;
}
