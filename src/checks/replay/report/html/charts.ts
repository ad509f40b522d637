import { html } from 'hono/html';
import { countsIn, type Histogram } from '../../tally/histogram.ts';
import type { Sides } from '../sides.ts';
import { formatTime } from '../text.ts';
import { count } from '../../../../support/text.ts';

export type Markup = ReturnType<typeof html>;

/** The counts of one route or finding in each bucket of `frame`. */
export function countsOf<Row extends { timeline?: Histogram }>(
  frame: Histogram,
  sides: Sides<Row>,
): number[] {
  const counts = new Map(sides.rows.map((row) => [row, countsIn(frame, row.timeline)]));
  return frame.counts.map((_, bucket) => sides.total((row) => counts.get(row)?.[bucket] ?? 0));
}

export function bars(frame: Histogram, counts: number[], noun: string, tone: string): Markup {
  const most = Math.max(1, ...counts);
  const drawn = counts.map((amount, bucket) => {
    if (amount === 0) return '';
    // Even one among millions must be seen.
    const height = Math.max(4, Math.round((100 * amount) / most));
    const when = formatTime(frame.start + bucket * frame.width);
    // prettier-ignore
    return html`<rect x="${bucket}.1" y="${100 - height}" width=".8" height="${height}"><title>${count(amount, noun)} from ${when}</title></rect>`;
  });
  // prettier-ignore
  return html`<svg class="${tone}" role="img" aria-label="${noun}s over time" viewBox="0 0 ${counts.length} 100" preserveAspectRatio="none">${drawn}</svg>`;
}

export function shareBar(part: number, whole: number, label: Markup | string): Markup {
  const width = whole === 0 ? 0 : (100 * part) / whole;
  // prettier-ignore
  return html`<div class="share"><svg aria-hidden="true"><rect width="${width.toFixed(2)}%" height="100%" /></svg><span>${label}</span></div>`;
}
