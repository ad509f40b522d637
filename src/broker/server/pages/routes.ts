import { InputError } from '../../../support/input-error.ts';
import type { App } from '../http/context.ts';
import { Refusal, Unavailable } from '../refusal.ts';
import { badgeRoutes } from './badge-routes.ts';
import { checkPage } from './check.ts';
import { contractPage, contractsPage } from './contract.ts';
import { driftPage } from './drift.ts';
import { fleetPage } from './fleet.ts';
import { documentOf, heading, type Page } from './layout.ts';
import { matrixPage } from './matrix.ts';
import {
  type PageQuery,
  readCheck,
  readContract,
  readContracts,
  readDrift,
  readFleet,
  readMatrix,
  type PageSource,
} from './reads.ts';
import { respond } from './respond.ts';
import { ICON, STYLE } from './style.ts';

const PAGES: Record<string, (source: PageSource, query: PageQuery) => Promise<Page>> = {
  '/ui': async (source, query) => fleetPage(await readFleet(source, query)),
  '/ui/matrix': async (source, query) => matrixPage(await readMatrix(source, query)),
  '/ui/check': async (source, query) =>
    checkPage(await readCheck(source, query), query.environment),
  '/ui/contracts': async (source, query) =>
    contractsPage(await readContracts(source), query.environment),
  '/ui/contract': async (source, query) => contractPage(await readContract(source, query)),
  '/ui/drift': async (source, query) => driftPage(await readDrift(source, query)),
};

async function show(page: Page, status?: number): Promise<Response> {
  return respond(await documentOf(page), 'text/html', status);
}

function showRefusal(error: unknown): Promise<Response> {
  if (!(error instanceof InputError) || error instanceof Unavailable) throw error;
  const title = 'Nothing to show';
  return show(
    { title, body: heading(title, error.message) },
    error instanceof Refusal ? error.status : 400,
  );
}

export function pageRoutes(app: App): void {
  badgeRoutes(app);
  app.get('/ui/style.css', () => respond(STYLE, 'text/css'));
  app.get('/ui/icon.svg', () => respond(ICON, 'image/svg+xml'));
  for (const [path, load] of Object.entries(PAGES)) {
    app.get(path, (c) => {
      // Links are relative, so each page has to stand directly in the folder /ui/.
      const { pathname, search } = new URL(c.req.url);
      const proper = path === '/ui' ? '/ui/' : path;
      if (pathname !== proper) return c.redirect(c.var.baseUrl + proper + search);
      return load(c.var, c.req.query()).then(show, showRefusal);
    });
  }
}
