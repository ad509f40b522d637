import { interfacesOn } from '../../../protocols/a2a-shapes.ts';
import { isSuccess } from '../../../support/http/client.ts';
import { InputError } from '../../../support/input-error.ts';
import { jsonOrText } from '../../../support/json.ts';
import { askServer, below, type Endpoint } from './http.ts';
import { readBody } from './read-body.ts';
import { throwIfTurnedAway } from './turned-away.ts';

const CARD = '/.well-known/agent-card.json';
const LOOKUP_MS = 2000;

/** Where an agent is called. Agents that share an address are told apart by their tenants. */
export interface AgentAddress {
  url: URL;
  tenant?: string | undefined;
}

/** Only the paths on a card count: it may name the production host, and the headers are for this one. */
async function readCard(
  { url, headers }: Endpoint,
  signal: AbortSignal,
): Promise<{ status: number | undefined; addresses: AgentAddress[] }> {
  const request = { method: 'GET', headers: { ...headers, 'a2a-version': '1.0' }, signal };
  const http = await askServer(url, request);
  const text = (await readBody(http)).toString();
  const listed = isSuccess(http.statusCode) ? interfacesOn(jsonOrText(text)) : [];
  const addresses = listed.flatMap(({ url: written, tenant }) => {
    const path = URL.parse(written, url.href)?.pathname;
    return path === undefined ? [] : { url: below(new URL(url.origin), path), tenant };
  });
  return { status: http.statusCode, addresses };
}

/** The address that the card at this endpoint prefers. */
export async function addressOnCard(card: Endpoint, signal: AbortSignal): Promise<AgentAddress> {
  const { status, addresses } = await readCard(card, signal);
  if (addresses[0]) return addresses[0];
  throwIfTurnedAway(status);
  const fault = isSuccess(status) ? 'names no JSON-RPC interface' : `gave HTTP ${status}`;
  throw new InputError(`the agent card at ${card.url.origin}${card.url.pathname} ${fault}.`);
}

/** The tenant that a card, below this endpoint or at the root of its host, names for it. */
export async function tenantAt({ url, headers }: Endpoint): Promise<string | undefined> {
  const signal = AbortSignal.timeout(LOOKUP_MS);
  const pathOf = ({ pathname }: URL): string => pathname.replace(/\/$/, '');
  for (const href of new Set([below(url, CARD).href, new URL(CARD, url).href])) {
    // Without a card, the agent's own error stands.
    const card = await readCard({ url: new URL(href), headers }, signal).catch(() => undefined);
    const own = card?.addresses.find((each) => pathOf(each.url) === pathOf(url));
    if (own) return own.tenant;
  }
  return undefined;
}
