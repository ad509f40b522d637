import { openBroker } from '../../../broker/client/broker.ts';
import { detectBranch, detectBuild, findVersion } from '../../../broker/client/build.ts';
import type { BrokerConnection } from '../../../broker/client/connection.ts';
import { EXTRA_RELATIONS } from '../../../broker/protocol/extras.ts';
import type { InheritableSet, SampleSet } from '../../../broker/protocol/kept-samples.ts';
import { publishVersion, waiversOf } from '../../../broker/client/publish.ts';
import { toPublishedSchemas, toVersionSchemas } from '../../../broker/protocol/version-schemas.ts';
import {
  fetchInheritable,
  fetchPact,
  fetchPactsForVerification,
  parseFetchedPact,
  publishResults,
  publishSamples,
} from '../../../broker/client/verification.ts';
import { fetchKeptSamples } from '../../../broker/client/validations.ts';
import { fetchVersionExtras, hasExtras } from '../../../broker/client/versions.ts';
import { isOnlyValidating, isPublishing } from '../../../broker/client/run-mode.ts';
import { InputError } from '../../../support/input-error.ts';
import { sum } from '../../../support/lists.ts';
import type { ConversationRule } from '../../../model/rule.ts';
import type { Waiver } from '../../../model/waiver.ts';
import { type PublishedSchema, shadowing } from '../../../contracts/pact/published.ts';
import type { SenderPact } from '../case.ts';
import type { VerifyBrokerOptions } from '../options.ts';
import type { FetchLive } from './live-shifts.ts';
import { type JudgedInteraction, ownSamplesOf, toResults } from './results.ts';
import { fetchReceiverWaivers, unhonouredNotices } from './waivers.ts';
import { count } from '../../../support/text.ts';

/** What a sender's version says of itself. */
interface SelfDescription {
  schemas: readonly PublishedSchema[];
  waivers: readonly Waiver[];
  conversations: ConversationRule[] | undefined;
  declaredOnly: boolean;
}

/** What one verification has to do with a broker. */
export interface BrokerLink {
  /** Only some receivers' pacts were asked for. */
  isNarrowed: boolean;
  fetchPacts(): Promise<SenderPact[]>;
  /** Those of its folder or, if that has none, those that this version has already published. */
  schemasOfVersion(local: PublishedSchema[]): Promise<PublishedSchema[]>;
  /** The sender's version, if the run publishes. */
  version: string | undefined;
  /** Whether the run publishes, to a broker that keeps samples. */
  takesSamples(): Promise<boolean>;
  fetchInheritable(fingerprint: string, since: string): Promise<InheritableSet[]>;
  fetchLive: FetchLive;
  /** Publishes, if that was asked for. Gives remarks for the report. */
  publish(
    runId: string,
    judged: readonly JudgedInteraction[],
    sampleSets: SampleSet[],
    self: SelfDescription,
  ): Promise<string[]>;
}

/** A tool that passed on its proof alone would otherwise leave can-i-deploy unknown without a word. */
function uncalledNotices(judged: readonly JudgedInteraction[]): string[] {
  const uncalled = judged.filter(({ report }) => report.ok && report.samples === 0);
  return [...new Set(uncalled.map(({ report }) => report.type))].map(
    (tool) =>
      `${tool} was not called, and can-i-deploy says yes only to a version that gave a real sample. Call it on test data, with --call ${tool}.`,
  );
}

export function linkToBroker(
  connection: BrokerConnection,
  agent: string,
  options: VerifyBrokerOptions,
): BrokerLink {
  const broker = openBroker(connection);
  // A version that cannot be told must stop the run before any sample is paid for.
  // New samples from a run that only validates could start the next such run, without end.
  const build = isPublishing(options) && !isOnlyValidating() ? detectBuild(options) : undefined;
  const named = process.env.AGENT_PACT_PACT_URL;
  const { pactUrls = named ? [named] : [], selectors = [] } = options;

  return {
    isNarrowed: pactUrls.length + selectors.length > 0,

    async fetchPacts() {
      const { branch = build?.branch ?? detectBranch() } = options;
      const fetched = await (pactUrls.length > 0
        ? Promise.all(pactUrls.map((url) => fetchPact(broker, url)))
        : fetchPactsForVerification(broker, agent, { ...options, branch }));
      return Promise.all(
        fetched.map(async (each) => {
          const pact = parseFetchedPact(each);
          const waivers = await fetchReceiverWaivers(broker, pact.consumer, each.versions ?? []);
          return { ...pact, fetched: each, waivers };
        }),
      );
    },

    async schemasOfVersion(local) {
      if (local.length > 0 && !build) return local;
      const version = build?.version ?? options.version ?? findVersion();
      if (version === undefined) return local;
      const { schemas = [] } = await fetchVersionExtras(broker, agent, version);
      const stored = toPublishedSchemas(agent, schemas);
      if (local.length === 0) return stored;
      // The broker would prove that one, while the samples were held against another.
      const [stale] = shadowing(stored, local);
      if (!stale) return local;
      throw new InputError(
        `${agent} ${version} was published with a schema of ${stale.type} for ${stale.peer} alone, which it no longer has. A version's schemas never change: commit the folder of schemas as it is now, and publish a new version.`,
      );
    },

    version: build?.version,

    takesSamples: async () =>
      !!build && !!(await broker.relation(EXTRA_RELATIONS.keptSamples, { receiver: '-' })),

    fetchInheritable: (fingerprint, since) =>
      fetchInheritable(broker, agent, { fingerprint, since }),

    async fetchLive(receiver) {
      const kept = (await fetchKeptSamples(broker, receiver, { sender: agent })) ?? [];
      const live = kept.filter(({ isLive }) => isLive);
      // A version that is live itself is not held against others, which may be its successors.
      const version = build?.version ?? options.version ?? findVersion();
      const own = live.filter((each) => each.version === version);
      return own.length > 0 ? own : live;
    },

    async publish(runId, judged, sampleSets, { schemas, waivers, conversations, declaredOnly }) {
      if (!build) return [];
      // The version comes first, so that webhooks see its branch, and no sample outlives a refusal
      // of its schemas.
      await publishVersion(broker, build, {
        agent,
        pacts: [],
        schemas: toVersionSchemas(schemas),
        waivers: waiversOf(agent, waivers),
        conversations,
        declaredOnly,
      });
      await publishSamples(broker, agent, build.version, { sampleSets, runId });
      const { results, undecided } = toResults(judged);
      const ownSamples = ownSamplesOf(judged);
      await publishResults(broker, agent, build, results, { runId, ownSamples });
      const kept = sum(sampleSets, (set) => sum(set.kept, (sample) => sample.count));
      return [
        `Published ${count(results.length, 'result')} of ${agent} ${build.version} to ${broker.baseUrl}.`,
        ...(kept > 0
          ? [`The broker keeps ${count(kept, 'masked sample')}, to judge later pacts by.`]
          : []),
        ...undecided.map((name) => `No result was published for ${name}'s pact: it is undecided.`),
        ...((await hasExtras(broker))
          ? [...uncalledNotices(judged), ...unhonouredNotices(agent, judged)]
          : [
              'That broker keeps only pass or fail: no sample counts, published schemas or waivers.',
            ]),
      ];
    },
  };
}
