// Has an expectation that held meet the samples that its sender has kept in a broker.

import { setTimeout } from 'node:timers';
import { type BrokerClient, openBroker } from '../../../broker/client/broker.ts';
import { detectVersion } from '../../../broker/client/build.ts';
import type { BrokerConnection } from '../../../broker/client/connection.ts';
import { type Validation, whyWithheld } from '../../../broker/protocol/kept-samples.ts';
import { fetchKeptSamples, publishValidations } from '../../../broker/client/validations.ts';
import { missingVersion } from '../../../broker/client/versions.ts';
import { formatFindings, formatRoute } from '../../../model/format.ts';
import { InputError, messageOf } from '../../../support/input-error.ts';
import { isObject } from '../../../support/json.ts';
import { obtain } from '../../../support/lists.ts';
import type { Waiver } from '../../../model/waiver.ts';
import { canonicalHash } from '../../../support/canonical.ts';
import { ExpectationError } from '../expectation-error.ts';
import { callSite } from './call-site.ts';
import {
  countsForOutcome,
  judgeSamples,
  type Reception,
  type SamplesVerdict,
  type SenderVersion,
  setsFor,
} from './judge-samples.ts';
import { samplesLine } from './render.ts';
import { narrowing, type ReceiverBrokerOptions } from './settings.ts';
import { printable } from '../../../support/text.ts';
import { isPublishing } from '../../../broker/client/run-mode.ts';

/** A test that publishes nothing goes on without the samples, within a runner's usual timeout. */
const PATIENCE_MS = 3500;

interface ExpectationContext {
  connection: BrokerConnection;
  options: ReceiverBrokerOptions;
  waivers: readonly Waiver[];
  /** Its stack tells this expectation from the others, in this run as in the next. */
  site: Error;
}

/** What this process has had of one broker. */
interface BrokerSamples {
  broker: BrokerClient;
  samples: Map<string, Promise<SenderVersion[] | undefined>>;
  isOut?: boolean;
}

const links = new Map<string, BrokerSamples>();
const timesRun = new Map<string, number>();

const warn = (text: string): void => console.warn(`agent-pact: ${text}`);

function giveUpAfter(milliseconds: number): Promise<never> {
  const error = new InputError('The broker is slow to answer.');
  return new Promise((_, reject) => setTimeout(reject, milliseconds, error).unref());
}

/** Once for each sender. A test that runs again, and an answer without samples, ask anew. */
async function samplesOf(
  link: BrokerSamples,
  { route }: Reception,
  options: ReceiverBrokerOptions,
  isRerun: boolean,
): Promise<SenderVersion[]> {
  const { sender = route.from, senderVersion } = narrowing();
  if (sender !== route.from || (link.isOut && !senderVersion)) return [];
  const version = options.version ?? process.env.AGENT_PACT_APP_VERSION;
  const key = JSON.stringify([route.to, version, sender, senderVersion]);
  if (isRerun) link.samples.delete(key);
  const fetching = obtain(link.samples, key, () =>
    fetchKeptSamples(link.broker, route.to, { sender, senderVersion }),
  );
  try {
    const isNeeded = isPublishing(options) || senderVersion;
    const versions = await (isNeeded
      ? fetching
      : Promise.race([fetching, giveUpAfter(PATIENCE_MS)]));
    if (senderVersion && versions?.length === 0) missingVersion(sender, senderVersion);
    if (versions?.every(({ sets }) => sets.length === 0)) link.samples.delete(key);
    return versions ?? [];
  } catch (error) {
    // The run was started for these very samples.
    if (senderVersion) throw error;
    if (!link.isOut) warn(`No sender's samples are tried. ${printable(messageOf(error))}`);
    link.isOut = true;
    return [];
  }
}

/** An assertion of the test, which may be about its example. Code uses a bare `assert(condition)`. */
function isAssertionOfTest(error: unknown): boolean {
  if (!isObject(error)) return false;
  const isBare = error.code === 'ERR_ASSERTION' && error.operator === '==';
  return !isBare && (error.name === 'AssertionError' || 'matcherResult' in error);
}

function withoutAssertions(reception: Reception): Reception {
  return {
    ...reception,
    async handle(...given) {
      try {
        await reception.handle?.(...given);
      } catch (error) {
        if (!isAssertionOfTest(error)) throw error;
      }
    },
  };
}

/** Gives the error of a verdict that fails the test, and warns of any other failure. */
function errorOf(
  { route }: Reception,
  version: SenderVersion,
  doesCount: boolean,
  { rejected, misshapen, findings, cause, ...verdict }: SamplesVerdict,
): ExpectationError | undefined {
  const failed = rejected + misshapen;
  if (failed + verdict.masked === 0) return undefined;
  const line = samplesLine(version.sender, version.version, { ...verdict, failed });
  // A sender learns of a new schema only from the pact, which a failed test would never write.
  if (doesCount && (rejected > 0 || (misshapen > 0 && narrowing().senderVersion))) {
    return new ExpectationError(route, `${line}:`, findings, { cause });
  }
  const why = doesCount ? 'can-i-deploy judges that' : 'That version is not live';
  const summary = failed > 0 ? `${line}. ${why}.` : `${line}.`;
  warn([formatRoute(route), summary, formatFindings(findings)].join('\n').trimEnd());
  return undefined;
}

/** Publishes, if that is on, and then throws if the receiver's own code rejects a sample that counts. */
export async function meetKeptSamples(
  receptions: readonly Reception[],
  { connection, options, waivers, site }: ExpectationContext,
): Promise<void> {
  const link = obtain(links, JSON.stringify(connection), () => ({
    broker: openBroker(connection),
    samples: new Map(),
  }));
  const errors: unknown[] = [];
  for (const [index, reception] of receptions.entries()) {
    // Tests that a loop makes share their place.
    const identity = JSON.stringify([callSite(site), index, reception.route]);
    const times = timesRun.get(identity) ?? 0;
    timesRun.set(identity, times + 1);
    const by = canonicalHash([identity, times]);

    const versions = await samplesOf(link, reception, options, times > 0);
    const { from, type } = reception.route;
    if (versions.some(({ withheld }) => withheld?.includes(type)))
      warn(printable(whyWithheld(from, type)));
    const validations: Validation[] = [];
    for (const version of versions) {
      const sets = setsFor(reception, version);
      const verdict = await judgeSamples(withoutAssertions(reception), sets, waivers, by);
      validations.push(...verdict.validations);
      const error = errorOf(reception, version, countsForOutcome(version, versions), verdict);
      if (error) errors.push(error);
    }
    if (validations.length === 0 || !isPublishing(options)) continue;
    try {
      const own = detectVersion(options.version);
      await publishValidations(link.broker, reception.route.to, own, validations);
    } catch (cause) {
      errors.push(
        new InputError(`The validations were not published: ${messageOf(cause)}`, { cause }),
      );
    }
  }
  if (errors.length > 0) throw errors[0];
}
