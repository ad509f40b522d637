import { html } from 'hono/html';
import { formatExplanation, formatPath } from '../../../../model/format.ts';
import type { Shift } from '../../../../model/shift.ts';
import { shiftsByRoute } from '../shifts.ts';
import { type Markup, shareBar } from './charts.ts';

function shiftRow(shift: Shift): Markup {
  const { path, severity, kind, shares, ratio } = shift;
  const size = shares
    ? [shareBar(shares.before, 1, 'before'), shareBar(shares.after, 1, 'now')]
    : `× ${ratio}`;
  return html`<tr>
    <td class="place">
      <code>${formatPath(path)}</code><br /><small class="${severity}">${kind}</small>
    </td>
    <td>${formatExplanation(shift)}</td>
    <td class="when">${size}</td>
  </tr>`;
}

export function shiftTables(shifts: readonly Shift[] = []): Markup | false {
  const sections = shiftsByRoute(shifts).map(
    ([heading, own]) =>
      html`<section>
        <h3>${heading}</h3>
        <table>
          ${own.map(shiftRow)}
        </table>
      </section>`,
  );
  return (
    shifts.length > 0 &&
    html`<h2>Shifts</h2>
      ${sections}`
  );
}
