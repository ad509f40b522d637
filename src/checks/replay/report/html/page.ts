import { html, raw } from 'hono/html';
import { formatExplanation, formatPath, formatRoute } from '../../../../model/format.ts';
import { sum } from '../../../../support/lists.ts';
import { addHistograms, type Histogram } from '../../tally/histogram.ts';
import type { Tally } from '../../tally/tally.ts';
import { describeOptional, formatShare, type RouteDrift, valueShares } from '../drift.ts';
import { type FindingGroup, groupRows, type ReplayReport } from '../report.ts';
import { bySides } from '../sides.ts';
import {
  doubtLines,
  DOUBTS_HEADING,
  formatLocation,
  formatTime,
  groupsByRoute,
  omissionsOf,
  verdictOf,
  whenFirstSeen,
} from '../text.ts';
import { bars, countsOf, type Markup, shareBar } from './charts.ts';
import { shiftTables } from './shifts.ts';
import { STYLE } from './style.ts';
import { sequenceOf } from './timeline.ts';
import { count, printable } from '../../../../support/text.ts';

const LISTED_UNDECLARED = 200;

const digits = (amount: number): string => amount.toLocaleString('en');

function overTime(frame: Histogram, series: number[][], noun: string, tone: string): Markup {
  const sums = frame.counts.map((_, at) => sum(series, (one) => one[at] ?? 0));
  const end = frame.start + frame.counts.length * frame.width;
  return html`<figure>
    ${bars(frame, sums, noun, tone)}
    <figcaption>
      <span>${formatTime(frame.start)}</span>
      <span>up to ${count(Math.max(...sums), noun)} a bar</span>
      <span>${formatTime(end)}</span>
    </figcaption>
  </figure>`;
}

function findingRow(group: FindingGroup, chart: Markup | undefined): Markup {
  return html`<tr>
      <td>
        <code>${formatPath(group.path)}</code><br /><small class="${group.severity}"
          >${group.code}</small
        >
      </td>
      <td>
        ${formatExplanation(group)}<br /><small
          >First at ${formatLocation(group.first)}${whenFirstSeen(group)}</small
        >
      </td>
      <td class="amount" data-label="Messages">${digits(group.count)}</td>
      <td>${chart}</td>
    </tr>
    ${
      group.timeline &&
      html`<tr>
        <td colspan="4" class="drawn">${sequenceOf(group.timeline)}</td>
      </tr>`
    }`;
}

function driftSection(drift: RouteDrift): Markup {
  const row = (path: string, cell: unknown): Markup =>
    html`<tr>
      <td class="place"><code>${formatPath(path)}</code></td>
      <td>${cell}</td>
    </tr>`;
  const hidden = drift.undeclared.length - LISTED_UNDECLARED;
  const rows = [
    ...drift.optional.map((field) =>
      row(field.path, shareBar(field.present, field.of, describeOptional(field))),
    ),
    ...drift.values.map((field) => {
      const shares = valueShares(field).map(({ label, amount, total }) => {
        const share = amount ? `${formatShare(amount, total)} (${digits(amount)})` : 'never';
        return shareBar(amount, total, html`<code>${printable(label)}</code> ${share}`);
      });
      return row(field.path, shares);
    }),
    ...drift.undeclared
      .slice(0, LISTED_UNDECLARED)
      .map((field) => row(field.path, `is undeclared, and occurs ${count(field.count, 'time')}`)),
  ];
  return html`<section>
    <h3>${formatRoute(drift)}</h3>
    ${
      rows.length > 0
        ? html`<table>
            ${rows}
          </table>`
        : 'No optional field, enum or undeclared field.'
    }
    ${hidden > 0 && `… and ${count(hidden, 'more undeclared field')}`}
  </section>`;
}

function routeTable({ routes }: ReplayReport): Markup {
  const rows = routes.map(
    (route) =>
      html`<tr>
        <td>${formatRoute(route)}</td>
        <td class="amount" data-label="Messages">${digits(route.messages)}</td>
        <td class="amount" data-label="Violations">
          ${route.isChecked || route.violations > 0 ? digits(route.violations) : 'no contract'}
        </td>
      </tr>`,
  );
  return html`<section>
    <table>
      <tr>
        <th>Route</th>
        <th class="amount">Messages</th>
        <th class="amount">Violations</th>
      </tr>
      ${rows}
    </table>
  </section>`;
}

/** A page that needs no script and no other file. */
export async function renderPage(report: ReplayReport, tally: Tally): Promise<string> {
  const { messages, violations, unmatched, unreadable, groups, drift } = report;
  const routes = bySides(tally.routes.flat(), ({ isChecked }) => isChecked);
  const frame = tally.routes
    .flat()
    .reduce<Histogram | undefined>(
      (total, row) => addHistograms(total, structuredClone(row.timeline)),
      undefined,
    );
  const series = frame ? groupRows(tally).map((sides) => countsOf(frame, sides)) : [];
  const charts = new Map(
    groups.map((group, at) => [
      group,
      frame && bars(frame, series[at] ?? [], 'message', group.severity),
    ]),
  );
  const figures = {
    Messages: messages,
    Violations: violations,
    'Without a contract': unmatched,
    'Unreadable lines': unreadable,
  };

  const page = await html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta
        http-equiv="Content-Security-Policy"
        content="default-src 'none'; style-src 'unsafe-inline'"
      />
      <title>Replay: ${report.outcome}</title>
      ${raw(`<style>${STYLE}</style>`)}
      <h1>Replay of recorded traffic</h1>
      <p class="verdict ${report.outcome}">${verdictOf(report)}</p>
      <div class="figures">
        ${Object.entries(figures).map(
          ([name, amount]) => html`<div><b>${digits(amount)}</b><small>${name}</small></div>`,
        )}
      </div>
      ${
        frame &&
        html`<section>
          <h3>Messages over time</h3>
          ${overTime(
            frame,
            routes.map((sides) => countsOf(frame, sides)),
            'message',
            'traffic',
          )}
          ${
            groups.length > 0 &&
            html`<h3>Findings over time</h3>
              ${overTime(frame, series, 'finding', 'error')}`
          }
        </section>`
      }
      ${groups.length > 0 && html`<h2>Findings</h2>`}
      ${groupsByRoute(groups).map(
        ([heading, onRoute]) =>
          html`<section>
            <h3>${heading}</h3>
            <table>
              <tr>
                <th class="place">Place</th>
                <th>Finding and fix</th>
                <th class="amount">Messages</th>
                <th class="when">Over time</th>
              </tr>
              ${onRoute.map((group) => findingRow(group, charts.get(group)))}
            </table>
          </section>`,
      )}
      ${shiftTables(report.shifts)}
      ${
        drift &&
        html`<h2>Drift</h2>
          ${drift.map(driftSection)}`
      }
      <h2>Routes</h2>
      ${routeTable(report)}
      ${[{ heading: DOUBTS_HEADING, lines: doubtLines(report) }, ...omissionsOf(report)].map(
        ({ heading, lines }) =>
          lines.length > 0 &&
          html`<section>
            <h3>${heading}</h3>
            <ul>
              ${lines.map((line) => html`<li>${line}</li>`)}
            </ul>
          </section>`,
      )}
    </html>`;
  return String(page);
}
