import { type Handler, Hono } from 'hono';
import { matchedRoutes } from 'hono/route';
import { TrieRouter } from 'hono/router/trie-router';
import { InputError } from '../../../support/input-error.ts';
import { enforce } from '../access/guard.ts';
import { isBadge, READING, ruleFor } from '../access/rules.ts';
import type { Broker } from '../broker.ts';
import { watchLapses } from '../operations/lapses.ts';
import { isForPage, pageRoutes, refusalPage } from '../pages/routes.ts';
import { DiskFault, Refusal, Unavailable } from '../refusal.ts';
import { healthCheck } from '../store/health.ts';
import type { Access } from './access.ts';
import { type App, type Env, type Exchange, hal } from './context.ts';
import { createMetrics } from './metrics.ts';
import { HEARTBEAT } from './patterns.ts';
import { environmentRoutes } from './routes/environments.ts';
import { extraRoutes } from './routes/extras.ts';
import { forVerificationRoutes } from './routes/for-verification.ts';
import { indexRoutes } from './routes/index.ts';
import { integrationRoutes } from './routes/integrations.ts';
import { matrixRoutes } from './routes/matrix.ts';
import { pactListRoutes } from './routes/pact-lists.ts';
import { pacticipantRoutes } from './routes/pacticipants.ts';
import { pactRoutes } from './routes/pacts.ts';
import { placementRoutes } from './routes/placements.ts';
import { providerStateRoutes } from './routes/provider-states.ts';
import { publishRoutes } from './routes/publish.ts';
import { refRoutes } from './routes/refs.ts';
import { resultRoutes } from './routes/results.ts';
import { teamRoutes } from './routes/teams.ts';
import { versionRoutes } from './routes/versions.ts';
import { webhookRoutes } from './routes/webhooks.ts';
import { printableLines } from '../../../support/text.ts';

/** Where patterns overlap, the earlier one answers. */
const ROUTES = [
  pageRoutes,
  indexRoutes,
  matrixRoutes,
  forVerificationRoutes,
  publishRoutes,
  resultRoutes,
  pactRoutes,
  pactListRoutes,
  providerStateRoutes,
  integrationRoutes,
  versionRoutes,
  refRoutes,
  pacticipantRoutes,
  environmentRoutes,
  placementRoutes,
  extraRoutes,
  webhookRoutes,
  teamRoutes,
];

const GIVES_VERDICT = /matrix|can-i-deploy/;

/** Each stock client looks for the reason in another field. */
function refuse(status: number, reason: string): Response {
  const text = printableLines(reason);
  return hal({ error: text, errors: [text], notices: [{ type: 'error', text }] }, status);
}

function answerError(error: Error, c: Exchange): Response | Promise<Response> {
  const answer = (status: number, reason: string): Response | Promise<Response> =>
    isForPage(c) ? refusalPage(status, reason, error) : refuse(status, reason);
  if (error instanceof Unavailable) {
    console.error(`The database is unavailable: ${error.message}`);
    c.env.outgoing.setHeader('retry-after', '1');
    const cause = error instanceof DiskFault ? `: ${error.message}` : '. Try again.';
    return answer(503, `The database is unavailable${cause}`);
  }
  if (!(error instanceof InputError)) {
    console.error(error);
    return answer(500, "Something went wrong. The broker's log has the cause.");
  }
  const status = error instanceof Refusal ? error.status : 400;
  if (status === 401) {
    c.env.outgoing.setHeader('www-authenticate', 'Basic realm="agent-pact", charset="UTF-8"');
  }
  return answer(status, error.message);
}

/** The pattern that will answer. The first match is the middleware below. */
const patternOf = (c: Exchange): string =>
  matchedRoutes(c).find(({ method }) => method !== 'ALL')?.path ?? 'none';

/** The routes of the protocol and the pages, with nothing in front of them. */
export function routesOf(broker: Broker): App['routes'] {
  const unguarded = new Hono<Env>();
  for (const addRoutes of ROUTES) addRoutes(unguarded, broker);
  return unguarded.routes;
}

export function createApp(broker: Broker, identify: Access): App {
  const app = new Hono<Env>({ strict: false, router: new TrieRouter() });
  const metrics = createMetrics(broker.db);
  const baseUrl = broker.settings.baseUrl?.replace(/\/+$/, '');

  app.use(async (c, next) => {
    const started = performance.now();
    const { incoming, outgoing } = c.env;
    const { method, path } = c.req;
    const route = patternOf(c);
    outgoing.setHeader('x-content-type-options', 'nosniff');
    outgoing.once('finish', () =>
      metrics.observe(
        { method, route, status: outgoing.statusCode },
        (performance.now() - started) / 1000,
      ),
    );
    const request = { method, path, headers: incoming.headers };
    c.set('actor', await identify(request, isBadge(route), broker.db));
    if (c.req.url.includes('%00')) throw new InputError('An address cannot hold a null character.');
    c.set('broker', { ...broker, baseUrl: baseUrl ?? `http://${incoming.headers.host}` });
    await next();
  });

  function serve(method: string, pattern: string, answer: Handler<Env>): void {
    const rule = ruleFor(method, pattern);
    app.on(method, pattern, async (c, next) => {
      await enforce(rule, c);
      return answer(c, next) as Promise<Response>;
    });
  }

  const checkHealth = healthCheck(broker.db);
  serve('GET', HEARTBEAT, async () => {
    await checkHealth();
    return hal({ ok: true });
  });
  serve('GET', '/metrics', () => metrics.report());
  const endLapsed = watchLapses(broker.db);
  app.use(async (c, next) => {
    // Reads go on while writes fail, but no verdict may rest on a reservation that has lapsed.
    await endLapsed()?.catch((error: unknown) => {
      if (!(error instanceof DiskFault) || GIVES_VERDICT.test(patternOf(c))) throw error;
    });
    await next();
  });
  for (const { method, path, handler } of routesOf(broker)) serve(method, path, handler);
  return app
    .notFound(async (c) => {
      await enforce(READING, c);
      return refuse(404, `There is nothing to ${c.req.method} at this address.`);
    })
    .onError(answerError);
}
