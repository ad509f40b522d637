import { html } from 'hono/html';
import type { App, Exchange } from '../http/context.ts';
import { agentsPage } from './agents.ts';
import { auditPage } from './audit.ts';
import { badgeRoutes } from './badge-routes.ts';
import { checkPage } from './check.ts';
import { contractPage } from './contract.ts';
import { contractsPage } from './contracts.ts';
import { driftPage } from './drift.ts';
import { fleetPage } from './fleet.ts';
import { documentOf, heading, type Page, SECTIONS } from './layout.ts';
import { environmentIn, NotFound } from './lookups.ts';
import { matrixPage } from './matrix.ts';
import { link } from './parts.ts';
import { respond } from './respond.ts';
import { routePage } from './route.ts';
import { samplesPage } from './samples.ts';
import { ICON, STYLE } from './style.ts';
import { pageUrl, type PageRequest } from './page-request.ts';
import { waiversPage } from './waivers.ts';

/** Who may see each is in `access/rules.ts`. */
const PAGES: Record<string, (request: PageRequest) => Promise<Page>> = {
  '': fleetPage,
  agents: agentsPage,
  matrix: matrixPage,
  check: checkPage,
  samples: samplesPage,
  contracts: contractsPage,
  contract: contractPage,
  drift: driftPage,
  route: routePage,
  waivers: waiversPage,
  audit: auditPage,
};

const TITLES: Record<number, string> = { 401: 'Sign in', 403: 'Not allowed', 404: 'Not found' };

export const isForPage = ({ req }: Exchange): boolean =>
  req.method === 'GET' && /^\/ui(\/|$)/.test(req.path);

/** The page for any refusal or fault below `/ui/`. */
export async function refusalPage(status: number, reason: string, error: Error): Promise<Response> {
  const title = TITLES[status] ?? 'Nothing to show';
  const suggestions = error instanceof NotFound ? error.suggestions : [];
  const body = html`${heading(title, reason)}
  ${
    suggestions.length > 0 &&
    html`<section class="card">
      <h2>The nearest that exist</h2>
      <ul class="reasons">
        ${suggestions.map(({ name, href }) => html`<li>${link(href, name)}</li>`)}
      </ul>
    </section>`
  }`;
  return respond(await documentOf({ title, body }), 'text/html', status);
}

/** Without `--base-url`, only a relative address keeps the path that a proxy has added. */
export function redirectToPage(c: Exchange, page: string): Response {
  const { pathname, search } = new URL(c.req.url);
  const root = c.var.broker.settings.baseUrl
    ? `${c.var.broker.baseUrl}/`
    : '../'.repeat(pathname.split('/').length - 2) || './';
  return c.redirect(`${root}ui/${page}${search}`);
}

/** Links are relative, so each page has to stand directly in the folder /ui/. */
const standsAt = (c: Exchange, page: string): boolean =>
  new URL(c.req.url).pathname === `/ui/${page}`;

export function pageRoutes(app: App): void {
  badgeRoutes(app);
  app.get('/ui/style.css', () => respond(STYLE, 'text/css'));
  app.get('/ui/icon.svg', () => respond(ICON, 'image/svg+xml'));
  app.get('/ui/fleet', (c) => redirectToPage(c, ''));
  for (const [page, load] of Object.entries(PAGES)) {
    app.get(page ? `/ui/${page}` : '/ui', async (c) => {
      if (!standsAt(c, page)) return redirectToPage(c, page);
      const request = { ...c.var, page, query: c.req.query() };
      if (request.query.environment) await environmentIn(request, request.query.environment);
      const shown = await load(request);
      return respond(await documentOf(shown, request.query.environment), 'text/html');
    });
  }
  app.get('/ui/*', (c) => {
    const name = new URL(c.req.url).pathname.split('/').filter(Boolean).slice(1).join('-');
    if (!standsAt(c, name)) return redirectToPage(c, name);
    const known = Object.keys(SECTIONS).map((page) => page || 'fleet');
    throw new NotFound(`page named ${name}`, name, known, (page) => pageUrl(page, c.req.query()));
  });
}
