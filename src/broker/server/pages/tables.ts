import { html } from 'hono/html';
import { digits, link, links, type Markup } from './parts.ts';
import { sameBut, type PageRequest } from './page-request.ts';

const PAGE_SIZE = 100;

/** On a narrow screen a row wraps, and each cell shows its own heading. */
export function table(headings: string[], rows: unknown[][]): Markup {
  const cellOf = (cell: unknown, at: number): Markup =>
    html`<td data-label="${headings[at]}">${cell}</td>`;
  // prettier-ignore
  return html`<table>
    <thead><tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr></thead>
    <tbody>${rows.map((cells) => html`<tr>${cells.map(cellOf)}</tr>`)}</tbody>
  </table>`;
}

/** The part of a list that the parameter `${id}Page` asks for, with a line that says so if there is more. */
export function paged<Item>(
  request: PageRequest,
  id: string,
  items: readonly Item[],
  size = PAGE_SIZE,
): { shown: Item[]; pager: Markup | false } {
  const parameter = `${id}Page`;
  const last = Math.max(1, Math.ceil(items.length / size));
  const page = Math.min(last, Math.max(1, Math.trunc(Number(request.query[parameter])) || 1));
  const [start, end] = [(page - 1) * size, Math.min(page * size, items.length)];
  const turn = (to: number, label: string): Markup =>
    link(`${sameBut(request, { [parameter]: String(to) })}#${id}`, label);
  const pager =
    last > 1 &&
    html`<p class="pager soft">
      Showing ${digits(start + 1)} to ${digits(end)} of ${digits(items.length)}.
      ${links([page > 1 && turn(page - 1, 'Previous'), page < last && turn(page + 1, 'Next')])}
    </p>`;
  return { shown: items.slice(start, end), pager };
}

interface Listing<Item> {
  id: string;
  title?: unknown;
  note?: unknown;
  headings: string[];
  items: readonly Item[];
  cellsOf: (item: Item) => unknown[];
  size?: number;
}

/** A card with a table of any length. Nothing where there are no items. */
export function listing<Item>(request: PageRequest, list: Listing<Item>): Markup | false {
  const { id, title, note, headings, items, cellsOf, size } = list;
  const { shown, pager } = paged(request, id, items, size);
  return (
    items.length > 0 &&
    html`<section class="card flush" id="${id}">
      ${title && html`<h2>${title} <span class="soft">(${digits(items.length)})</span></h2>`}
      ${note && html`<p class="soft note">${note}</p>`} ${table(headings, shown.map(cellsOf))}
      ${pager}
    </section>`
  );
}
