import { html } from 'hono/html';
import { type Markup, pageUrl } from './parts.ts';

const SECTIONS = { '': 'Fleet', matrix: 'Matrix', contracts: 'Contracts', drift: 'Drift' };

export interface Page {
  title: string;
  section?: keyof typeof SECTIONS;
  /** Kept when moving to another section. */
  environment?: string;
  body: Markup;
}

const current = (isCurrent: boolean): Markup | undefined =>
  isCurrent ? html`aria-current="page"` : undefined;

export function link(href: string, content: unknown, isCurrent = false): Markup {
  return html`<a href="${href}" ${current(isCurrent)}>${content}</a>`;
}

export function documentOf({ title, section, environment, body }: Page): Markup {
  const links = Object.entries(SECTIONS).map(([page, name]) =>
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
          <nav><a class="brand" href="./">agent-pact</a>${links}</nav>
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

/** One link for each choice, as `[label, address, is it the current one]`. */
export function tabs(choices: [string, string, boolean][]): Markup | undefined {
  if (choices.length === 0) return undefined;
  return html`<nav class="tabs">
    ${choices.map(([label, href, isCurrent]) => link(href, label, isCurrent))}
  </nav>`;
}

/** A labelled list of choices in a form. The first has the empty value. */
export function chooser(
  label: string,
  name: string,
  none: string,
  choices: readonly string[],
  chosen?: string,
): Markup {
  const options = choices.map(
    (choice) =>
      html`<option value="${choice}" ${choice === chosen && 'selected'}>${choice}</option>`,
  );
  return html`<label
    ><span>${label}</span
    ><select name="${name}">
      <option value="">${none}</option>
      ${options}
    </select></label
  >`;
}
