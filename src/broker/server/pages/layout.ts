import { html } from 'hono/html';
import { link, type Markup } from './parts.ts';
import { pageUrl, type Query, urlOf, type PageRequest } from './page-request.ts';

export const SECTIONS = {
  '': 'Fleet',
  agents: 'Agents',
  matrix: 'Matrix',
  contracts: 'Contracts',
  drift: 'Drift',
  waivers: 'Waivers',
  audit: 'Audit',
};

export interface Page {
  title: string;
  section?: keyof typeof SECTIONS;
  body: Markup;
}

export function documentOf({ title, section, body }: Page, environment?: string): Markup {
  const sections = Object.entries(SECTIONS).map(([page, name]) =>
    link(pageUrl(page, { environment }), name, page === section),
  );
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · agent-pact</title>
        <link rel="stylesheet" href="./style.css" />
        <link rel="icon" href="./icon.svg" />
      </head>
      <body>
        <header>
          <nav>
            <a class="brand" href="${pageUrl('', { environment })}">agent-pact</a>${sections}
          </nav>
        </header>
        <main>${body}</main>
      </body>
    </html>`;
}

export function heading(title: unknown, subtitle: unknown, aside?: unknown): Markup {
  return html`<div class="row spread">
    <div>
      <h1>${title}</h1>
      <p class="soft">${subtitle}</p>
    </div>
    ${aside}
  </div>`;
}

/** The same page in each environment, with the parameters in `kept`. The empty name is the newest versions. */
export function environmentTabs(
  request: PageRequest,
  names: string[],
  kept: Query = {},
): Markup | false {
  const tab = (name: string): Markup =>
    link(
      pageUrl(request.page, { ...kept, environment: name }),
      name || 'Newest versions',
      name === request.query.environment,
    );
  return names.length > 0 && html`<nav class="tabs">${names.map(tab)}</nav>`;
}

/** A search within the page, which keeps the environment and the parameters in `kept`. */
export function searchForm(request: PageRequest, hint: string, kept: Query = {}): Markup {
  const { q, environment } = request.query;
  const hidden = Object.entries({ ...kept, environment }).map(
    ([name, value]) =>
      value !== undefined && html`<input type="hidden" name="${name}" value="${value}" />`,
  );
  return html`<form class="row" role="search" autocomplete="off">
    <input type="search" name="q" value="${q}" placeholder="${hint}" aria-label="${hint}" />
    ${hidden}<button>Search</button>
    ${q && link(urlOf(request, request.page, kept), 'Clear')}
  </form>`;
}

/** A labelled list of choices in a form, each as its value and its text. */
export function chooser(
  label: string,
  name: string,
  choices: readonly (readonly [string, string])[],
  chosen = '',
): Markup {
  const options = choices.map(
    ([value, text]) =>
      html`<option value="${value}" ${value === chosen && 'selected'}>${text}</option>`,
  );
  return html`<label
    ><span>${label}</span
    ><select name="${name}">
      ${options}
    </select></label
  >`;
}
