import { describe, expect, test } from 'vitest';
import { stockPact, type TestBroker } from '../broker.ts';

const pact = (id: unknown = 1, provider = 'P') => stockPact('C', provider, { id });
const answer = async (broker: TestBroker, ...question: Parameters<TestBroker['matrix']>) =>
  (await broker.matrix(...question)).summary.deployable;

/** The consumer versions that a verifier is given. */
const selected = async (broker: TestBroker, ...consumerVersionSelectors: object[]) =>
  (await broker.forVerification('P', { consumerVersionSelectors }))
    .map(({ _links }: any) => /\((.*)\)/.exec(_links.self.name)![1])
    .sort();

/** The stock broker's answers, but for its unsafe yeses and its unused `fallbackBranch`. */
export function stockScenarios(start: () => Promise<TestBroker>) {
  /** C1 is published, and each of P1, P2… has passed it, failed it, or never seen it. */
  async function withResults(...results: (boolean | undefined)[]) {
    const broker = await start();
    await broker.environment('prod');
    await broker.publish('C', '1', [pact()]);
    for (const [index, success] of results.entries()) {
      if (success !== undefined) await broker.verify(['C', '1'], ['P', `${index + 1}`], success);
    }
    return broker;
  }

  describe('can-i-deploy', () => {
    test('follows the deployed provider, and then its newest result', async () => {
      const broker = await withResults(true);
      await broker.deploy('P', '1');
      expect((await broker.matrix('C', '1')).summary).toMatchObject({
        deployable: true,
        success: 1,
        failed: 0,
        unknown: 0,
      });
      await broker.verify(['C', '1'], ['P', '1'], false);
      expect(await answer(broker, 'C', '1')).toBe(false);
    });

    test('leaves out an ignored provider, but not for another of its versions', async () => {
      const broker = await withResults(false);
      await broker.deploy('P', '1');
      expect(await answer(broker, 'C', '1')).toBe(false);
      const ignoring = 'environment=prod&ignore[][pacticipant]=P';
      const { summary, matrix } = await broker.matrix('C', '1', ignoring);
      expect(summary).toMatchObject({ deployable: true, ignored: 1 });
      expect(matrix).toMatchObject([{ ignored: true }]);
      expect(await answer(broker, 'C', '1', `${ignoring}&ignore[][version]=2`)).toBe(false);
    });

    test('needs the provider to be there, but not the consumer', async () => {
      const broker = await withResults(true);
      expect(await answer(broker, 'C', '1')).toBe(null);
      expect(await broker.matrix('P', '1')).toMatchObject({
        summary: { deployable: true },
        matrix: [],
      });
    });

    test('does not take a pass by a version that is not deployed', async () => {
      const broker = await withResults(undefined, true);
      await broker.deploy('P', '1');
      expect(await answer(broker, 'C', '1')).toBe(null);
    });

    test('needs a provider to pass every live consumer', async () => {
      const broker = await withResults(true);
      await broker.publish('C', '2', [pact(2)]);
      await broker.publish('P', '2', []);
      await broker.release('C', '1');
      await broker.release('C', '2');
      expect(await answer(broker, 'P', '2')).toBe(null);
      expect(await answer(broker, 'P', '1')).toBe(null);
      await broker.verify(['C', '2'], ['P', '1'], true);
      expect(await answer(broker, 'P', '1')).toBe(true);
    });

    test.each([
      ['released', false, false],
      ['deployed', false, false],
      ['released', undefined, null],
    ])(
      'judges both %s versions when the older has the result %s',
      async (kind, older, expected) => {
        const broker = await withResults(older, true);
        for (const version of ['1', '2']) {
          if (kind === 'released') await broker.release('P', version);
          else await broker.deploy('P', version, { applicationInstance: `pod-${version}` });
        }
        for (const latestby of ['cvp', 'cvpv', 'cp']) {
          expect(await answer(broker, 'C', '1', `environment=prod&latestby=${latestby}`)).toBe(
            expected,
          );
        }
      },
    );

    test('sees a failure behind 100 newer passes, whatever the limit', async () => {
      const broker = await withResults(false);
      await broker.release('C', '1');
      const releases = `released-versions/environment/${(await broker.environment('prod')).uuid}`;
      for (let version = 2; version <= 101; version++) {
        await broker.publish('C', `${version}`, [pact(2)]);
        await broker.call('POST', `/pacticipants/C/versions/${version}/${releases}`);
      }
      await broker.verify(['C', '2'], ['P', '1'], true);
      for (const rest of ['', '&limit=1', '&limit=200', '&success[]=true']) {
        const { summary } = await broker.matrix('P', '1', `environment=prod&latestby=cvp${rest}`);
        expect(summary).toMatchObject({ deployable: false, success: 100, failed: 1 });
      }
    });

    test('holds agents that go out together against the releases that stay', async () => {
      const broker = await withResults(true, false);
      await broker.deploy('P', '1');
      await broker.deploy('C', '1');
      await broker.publish('C', '2', [pact(2)]);
      await broker.verify(['C', '2'], ['P', '2'], true);
      const together = async () =>
        (await broker.matrix('C', '2', 'q[][pacticipant]=P&q[][version]=2&environment=prod'))
          .summary;
      expect(await together()).toMatchObject({ deployable: true, success: 1 });
      await broker.release('C', '1');
      expect(await together()).toMatchObject({ deployable: false, success: 1, failed: 1 });
    });

    test('forgets a version that a deployment replaced', async () => {
      const broker = await withResults(false, true);
      await broker.deploy('P', '1');
      await broker.deploy('P', '2');
      expect(await answer(broker, 'C', '1')).toBe(true);
    });

    test('says no to an unknown version, and refuses an unknown agent or environment', async () => {
      const broker = await withResults(true);
      expect(await answer(broker, 'C', '9')).toBe(false);
      await expect(broker.matrix('Nobody', '1')).rejects.toThrow(/ 400 .*no pacticipant/);
      await expect(broker.matrix('P', '1', 'environment=prud')).rejects.toThrow(
        / 400 .*Did you mean prod/,
      );
    });

    test('asks of each version only what it depends on', async () => {
      const broker = await withResults(true);
      await broker.deploy('C', '1');
      await broker.deploy('P', '1');
      await broker.publish('C', '2', [pact(), pact(1, 'Q')]);
      await broker.verify(['C', '2'], ['Q', '1'], true);
      expect(await answer(broker, 'C', '2')).toBe(null);
      expect(await answer(broker, 'C', '1')).toBe(true);
      expect(await answer(broker, 'Q', '1')).toBe(true);
    });

    test('shares results between pacts that differ only in order and metadata', async () => {
      const broker = await start();
      const first = stockPact('C', 'P', { a: 1 }, { b: 2 });
      const [a, b] = first.interactions;
      await broker.publish('C', '1', [first]);
      await broker.verify(['C', '1'], ['P', '1'], true);
      await broker.deploy('P', '1');
      await broker.publish('C', '2', [
        { ...first, interactions: [b, a], metadata: { ...first.metadata, by: 'x' } },
      ]);
      await broker.publish('C', '3', [
        { ...first, metadata: { pactSpecification: { version: '3.0.0' } } },
      ]);
      await broker.publish('C', '4', [
        { ...first, interactions: [a, { ...b, comments: { text: ['x'] } }] },
      ]);
      const answers = await Promise.all(['2', '3', '4'].map((each) => answer(broker, 'C', each)));
      expect(answers).toEqual([true, null, null]);
    });

    test("an environment's name, given as a tag, does not pass over its live consumers", async () => {
      const broker = await withResults(false);
      const asked = '/matrix?q[][pacticipant]=P&q[][version]=1&latestby=cvp&latest=true&tag=prod';
      await broker.environment('prod');
      expect((await broker.call('GET', asked)).summary.deployable).toBe(true);
      await broker.deploy('C', '1');
      expect(await broker.request('GET', asked)).toMatchObject({
        status: 400,
        text: expect.stringContaining('--to-environment'),
      });
      await broker.call('PUT', '/pacticipants/C/versions/1/tags/prod');
      expect((await broker.call('GET', asked)).summary.deployable).toBe(false);
    });

    test('can-i-merge asks the head of the main branch', async () => {
      const broker = await withResults(true);
      await broker.branch('P', '1', 'main');
      const merging = 'mainBranch=true&latest=true&latestby=cvp';
      expect(await answer(broker, 'C', '1', merging)).toBe(true);
      await broker.branch('P', '2', 'main');
      expect(await answer(broker, 'C', '1', merging)).toBe(null);
      expect((await broker.matrix('P', '2', merging)).notices).toContainEqual({
        type: 'warning',
        text: 'C was not judged: no version of it is on its main branch.',
      });
      expect(await answer(broker, 'P', '2', merging)).toBe(true);
      await broker.environment('prod');
      await broker.deploy('C', '1');
      expect(await answer(broker, 'P', '2', merging)).toBe(null);
      expect(await answer(broker, 'P', '2', `${merging}&ignore[][pacticipant]=C`)).toBe(true);
    });
  });

  test('a version keeps its pact', async () => {
    const broker = await withResults();
    const again = (id: number, onConflict?: string) => {
      const body = broker.publication('C', '1', [pact(id)]);
      const contracts = body.contracts.map((contract) => ({ ...contract, onConflict }));
      return broker.request('POST', '/contracts/publish', { ...body, contracts });
    };
    expect((await again(1)).status).toBe(200);
    expect(await again(2)).toMatchObject({
      status: 409,
      text: expect.stringContaining('/contents/content/id was 1, is 2'),
    });
    expect((await again(2, 'merge')).status).toBe(409);
  });

  describe('pacts for verification', () => {
    test('selects by branch and by environment', async () => {
      const broker = await start();
      for (const [index, branch] of ['main', 'main', 'main', 'feat/a+b'].entries()) {
        await broker.publish('C', `${index + 1}`, [pact(index)], { branch });
      }
      await broker.deploy('C', '1');
      await broker.release('C', '2');
      expect(await selected(broker)).toEqual(['1', '2', '3']);
      expect(await selected(broker, { latest: true })).toEqual(['4']);
      expect(await selected(broker, { deployed: true })).toEqual(['1']);
      expect(await selected(broker, { released: true })).toEqual(['2']);
      expect(await selected(broker, { environment: 'prod' })).toEqual(['1', '2']);
      expect(await selected(broker, { branch: true })).toEqual(['3', '4']);
      expect(await selected(broker, { branch: 'feat/a+b' }, { mainBranch: true })).toEqual([
        '3',
        '4',
      ]);
      expect(await selected(broker, { latest: true, consumer: 'D' })).toEqual([]);
    });

    test('collapses tagged versions by content, and falls back', async () => {
      const broker = await start();
      for (const [index, id] of [1, 1, 2].entries()) {
        await broker.publish('C', `${index + 1}`, [pact(id)], { tags: ['t'], branch: 'main' });
      }
      expect(await selected(broker, { tag: 't' })).toEqual(['2', '3']);
      expect(await selected(broker, { tag: 't', latest: true })).toEqual(['3']);
      expect(await selected(broker, { tag: 'none', latest: true, fallbackTag: 't' })).toEqual([
        '3',
      ]);
      expect(await selected(broker, { branch: 'none', fallbackBranch: 'main' })).toEqual(['3']);
      await broker.publish('C', '4', [pact(4)], { branch: 'own' });
      expect(await selected(broker, { branch: 'own', fallbackBranch: 'main' })).toEqual(['4']);
    });

    test('does not substitute an older pact for a head that has none', async () => {
      const broker = await start();
      await broker.publish('C', '1', [pact()], { branch: 'main' });
      await broker.branch('C', '2', 'main');
      expect(await selected(broker, { branch: 'main' })).toEqual([]);
      expect(await selected(broker, { mainBranch: true })).toEqual([]);
    });

    test('a pact is pending until the branch, or one before it began, has passed it', async () => {
      const broker = await withResults();
      const isPending = async (providerVersionBranch?: string) =>
        (await broker.forVerification('P', { providerVersionBranch }))[0].verificationProperties
          .pending;
      await broker.branch('P', 'old', 'older');
      const states = [await isPending('main')];
      for (const [index, success] of [false, true, false].entries()) {
        await broker.branch('P', `${index}`, 'main');
        await broker.verify(['C', '1'], ['P', `${index}`], success);
        states.push(await isPending('main'));
      }
      expect(states).toEqual([true, true, false, false]);
      expect(await isPending('newer')).toBe(false);
      await broker.branch('P', 'new', 'newer');
      expect([await isPending('newer'), await isPending('older'), await isPending()]).toEqual([
        false,
        true,
        false,
      ]);
    });

    test('work in progress ends with a pass that was not as work in progress', async () => {
      const broker = await start();
      await broker.publish('C', '1', [pact()], { branch: 'feature' });
      await broker.branch('P', '1', 'main');
      const wip = (more = {}) =>
        broker.forVerification('P', {
          consumerVersionSelectors: [{ mainBranch: true }],
          providerVersionBranch: 'main',
          includeWipPactsSince: '2020-01-01',
          ...more,
        });
      const [listed] = await wip();
      expect(listed.verificationProperties).toMatchObject({ wip: true, pending: true });
      expect(await wip({ providerVersionBranch: undefined })).toEqual([]);
      expect(await wip({ includeWipPactsSince: '2999-01-01T00:00:00+01:00' })).toEqual([]);

      const { _links } = await broker.call('GET', listed._links.self.href);
      const pass = { success: true, providerApplicationVersion: '1' };
      await broker.call('POST', _links['pb:publish-verification-results'].href, pass);
      expect(await wip()).toHaveLength(1);
      await broker.verify(['C', '1'], ['P', '1'], true);
      expect(await wip()).toEqual([]);
    });
  });
}
