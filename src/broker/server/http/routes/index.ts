import { EXTRA_RELATIONS } from '../../../protocol/extras.ts';
import { TEAM_RELATIONS } from '../../../protocol/teams.ts';
import { redirectToPage } from '../../pages/routes.ts';
import { type App, hal, link } from '../context.ts';
import { PACTICIPANT, PAIR, PROVIDER, VERSION } from '../patterns.ts';

const CAN_I_DEPLOY = '/can-i-deploy?pacticipant={pacticipant}&version={version}';

const RELATIONS = {
  self: '',
  'pb:publish-contracts': '/contracts/publish',
  'pb:publish-pact': `${PAIR}/version/{consumerApplicationVersion}`,
  'pb:provider-pacts-for-verification': `${PROVIDER}/for-verification`,
  'beta:provider-pacts-for-verification': `${PROVIDER}/for-verification`,
  'pb:latest-pact-versions': '/pacts/latest',
  'pb:tagged-pact-versions': `${PAIR}/tag/{tag}`,
  'pb:branch-pact-versions': `${PAIR}/branch/{branch}`,
  'pb:latest-branch-pact-versions': `${PAIR}/branch/{branch}/latest/versions`,
  'pb:main-branch-pact-versions': `${PAIR}/branch/versions`,
  'pb:latest-main-branch-pact-versions': `${PAIR}/branch/latest/versions`,
  'pb:provider-pacts': PROVIDER,
  'pb:provider-pacts-with-tag': `${PROVIDER}/tag/{tag}`,
  'pb:provider-pacts-with-branch': `${PROVIDER}/branch/{branch}`,
  'pb:provider-pacts-with-main-branch': `${PROVIDER}/branch`,
  'pb:latest-provider-pacts': `${PROVIDER}/latest`,
  'pb:latest-provider-pacts-with-tag': `${PROVIDER}/latest/{tag}`,
  'pb:latest-provider-pacts-with-branch': `${PROVIDER}/branch/{branch}/latest`,
  'pb:latest-provider-pacts-with-main-branch': `${PROVIDER}/branch/latest`,
  'pb:pacticipants': '/pacticipants',
  'pb:pacticipant': PACTICIPANT,
  'pb:pacticipant-version': VERSION,
  'pb:pacticipant-version-tag': `${VERSION}/tags/{tag}`,
  'pb:pacticipant-branch': `${PACTICIPANT}/branches/{branch}`,
  'pb:pacticipant-branch-version': `${PACTICIPANT}/branches/{branch}/versions/{version}`,
  'pb:latest-version': `${PACTICIPANT}/latest-version`,
  'pb:latest-tagged-version': `${PACTICIPANT}/latest-version/{tag}`,
  'pb:integrations': '/integrations',
  'pb:environments': '/environments',
  'pb:environment': '/environments/{uuid}',
  'pb:webhooks': '/webhooks',
  'pb:webhook': '/webhooks/{uuid}',
  'pb:can-i-deploy-pacticipant-version-to-tag': `${CAN_I_DEPLOY}&to={tag}`,
  'pb:can-i-deploy-pacticipant-version-to-environment': `${CAN_I_DEPLOY}&environment={environment}`,
  [EXTRA_RELATIONS.versionExtras]: `${VERSION}/agent-pact`,
  [EXTRA_RELATIONS.replaySummaries]: '/agent-pact/environments/{environment}/replay-summaries',
  [EXTRA_RELATIONS.liveContracts]: '/agent-pact/environments/{environment}/live-contracts',
  [EXTRA_RELATIONS.keptSamples]: '/agent-pact/receivers/{receiver}/kept-samples',
  [EXTRA_RELATIONS.inheritableSamples]: '/agent-pact/senders/{pacticipant}/samples',
  [EXTRA_RELATIONS.validations]: '/agent-pact/receivers/{receiver}/versions/{version}/validations',
  [EXTRA_RELATIONS.reservations]: '/agent-pact/reservations',
  [TEAM_RELATIONS.tokens]: '/agent-pact/tokens',
  [TEAM_RELATIONS.audit]: '/agent-pact/audit',
  [TEAM_RELATIONS.actor]: '/agent-pact/actor',
};

/** A pattern writes a blank as `:name`, and a link as `{name}`. */
const TEMPLATES = Object.entries(RELATIONS).map(
  ([relation, path]) => [relation, path.replace(/:(\w+)/g, '{$1}')] as const,
);

export function indexRoutes(app: App): void {
  app.get('/', (c) => {
    if (c.req.header('accept')?.includes('text/html')) return redirectToPage(c, '');
    const links = TEMPLATES.map(([relation, path]) => [relation, link(c, path)]);
    return hal({ _links: Object.fromEntries(links) });
  });
}
