import { describe, expect, test } from 'vitest';
import { stockPact, type TestBroker } from '../broker.ts';

const PAIR = '/pacts/provider/P/consumer/C';
const pact = (id: unknown) => stockPact('C', 'P', { id });

export function resourceScenarios(start: (options?: object) => Promise<TestBroker>) {
  describe('publishing', () => {
    test('keeps odd names apart, as text', async () => {
      const broker = await start();
      const names = ['a/b+c %2F?#', '__proto__', `x'; drop table versions; --`, '請求 {x}'];
      for (const name of names) {
        await broker.publish(name, name, [stockPact(name, 'P')], { branch: name, tags: [name] });
        await broker.verify([name, name], ['P', '1'], true);
        await broker.deploy(name, name, { applicationInstance: name });
      }
      const { summary, matrix } = await broker.matrix('P', '1');
      expect(summary).toMatchObject({ deployable: true, success: names.length });
      for (const { consumer } of matrix) {
        const { number, _embedded } = await broker.call('GET', consumer.version._links.self.href);
        expect([number, _embedded.branches[0].name, _embedded.tags[0].name]).toEqual(
          Array(3).fill(consumer.name),
        );
      }
    });

    test('keeps numbers as they were spelled, and tells them apart', async () => {
      const broker = await start();
      const text = (id: string) => JSON.stringify(pact('ID')).replace('"ID"', `[${id},1.0,"1.0"]`);
      expect(
        (await broker.request('PUT', `${PAIR}/version/1`, text('9007199254740993'))).status,
      ).toBe(201);
      expect((await broker.request('GET', `${PAIR}/latest`)).text).toContain(
        '[9007199254740993,1.0,"1.0"]',
      );
      expect(
        (await broker.request('PUT', `${PAIR}/version/1`, text('9007199254740992'))).status,
      ).toBe(409);
    });

    test('takes back a pact that it served, and merges by PATCH', async () => {
      const broker = await start();
      const served = await broker.call('PUT', `${PAIR}/version/1`, pact(1));
      expect(served.interactions[0]._id).toMatch(/^[\da-f]{40}$/);
      expect((await broker.request('PUT', `${PAIR}/version/1`, served)).status).toBe(200);
      const merged = await broker.call(
        'PATCH',
        `${PAIR}/version/1`,
        stockPact('C', 'P', { id: 1 }, { id: 2 }),
      );
      expect(merged.interactions).toHaveLength(2);
      expect((await broker.request('PATCH', `${PAIR}/version/1`, pact(3))).status).toBe(409);
    });

    test('replaces a pact only when told that it may', async () => {
      const broker = await start({ allowDangerousContractModification: true });
      for (const id of [1, 2]) await broker.publish('C', '1', [pact(id)]);
      expect(await broker.call('GET', `${PAIR}/version/1`)).toMatchObject(pact(2));
    });

    test('stores nothing of a publication that is refused', async () => {
      const broker = await start();
      await broker.publish('billing', '1', [stockPact('billing', 'Mailer')]);
      const pacts = ['ledger', 'mailers-service'].map((name) => stockPact('billing', name));
      await expect(broker.publish('billing', '2', pacts)).rejects.toThrow(
        / 409 .*very similar to \\"Mailer/,
      );
      for (const path of ['billing/versions/2', 'ledger']) {
        expect((await broker.request('GET', `/pacticipants/${path}`)).status).toBe(404);
      }
      await broker.call('POST', '/pacticipants', { name: 'mailers-service' });
      await broker.publish('billing', '2', pacts);
    });
  });

  test('lists pacts, versions, branches and states', async () => {
    const broker = await start();
    const stateful = {
      ...pact(3),
      interactions: [{ ...pact(3).interactions[0], providerStates: [{ name: 'due' }] }],
    };
    await broker.publish('C', '1', [pact(1)], { branch: 'main', tags: ['t'] });
    await broker.publish('C', '2', [stateful], { branch: 'main' });
    await broker.publish('C', '3', [pact(2)], { branch: 'a/b', tags: ['u'] });
    const listed = async (path: string) =>
      (await broker.call('GET', path))._links['pb:pacts']
        .map(({ href }: any) => href.at(-1))
        .join('');
    const served = async (path: string) =>
      (await broker.call('GET', PAIR + path))._links.self.href.at(-1);
    const lists = [
      '',
      '/branch',
      '/branch/latest',
      '/branch/a%2Fb',
      '/latest',
      '/latest/t',
      '/tag/u',
      '/consumer/C/versions',
    ];
    expect(await Promise.all(lists.map((path) => listed(`/pacts/provider/P${path}`)))).toEqual([
      '321',
      '21',
      '2',
      '3',
      '3',
      '1',
      '3',
      '321',
    ]);
    const singles = [
      '/latest',
      '/latest/t',
      '/latest-untagged',
      '/branch/main/latest',
      '/version/3/previous-distinct',
    ];
    expect(await Promise.all(singles.map(served))).toEqual(['3', '1', '2', '2', '2']);
    expect(await listed('/pacts/latest')).toBe('3');
    expect(await broker.call('GET', '/pacts/provider/P/provider-states')).toEqual({
      providerStates: [{ name: 'due', consumers: ['C'] }],
    });
    expect(
      (await broker.call('GET', '/pacticipants/C/versions?size=2&page=2'))._embedded.versions,
    ).toMatchObject([{ number: '1' }]);

    await broker.call('DELETE', '/pacticipants/C/branches/a%2Fb');
    await broker.call('DELETE', '/pacticipants/C/versions/3/tags/u');
    expect(await broker.call('GET', '/pacticipants/C/latest-version')).toMatchObject({
      number: '3',
      _embedded: { branches: [], tags: [] },
    });
    expect(await broker.call('PATCH', '/pacticipants/C', { displayName: 'See' })).toMatchObject({
      mainBranch: 'main',
      displayName: 'See',
    });
  });

  test('never says yes to a history that it has not read to the end', async () => {
    const broker = await start();
    for (const version of ['1', '2', '3']) {
      await broker.publish('C', version, [pact(version)]);
      await broker.verify(['C', version], ['P', version], version !== '1');
    }
    const history = (limit: number) =>
      broker.call('GET', `/matrix?q[][pacticipant]=C&q[][pacticipant]=P&limit=${limit}`);
    expect((await history(2)).summary).toMatchObject({ deployable: null, success: 2 });
    expect((await history(3)).summary).toMatchObject({ deployable: false, success: 2, failed: 1 });
    const exact = await broker.matrix('C', '2', 'q[][pacticipant]=P&q[][version]=2');
    expect(exact.summary.deployable).toBe(true);
    const result = await broker.call('GET', exact.matrix[0].verificationResult._links.self.href);
    expect(result).toMatchObject({ success: true, providerApplicationVersion: '2' });
    expect(await broker.call('GET', `${PAIR}/version/2/verification-results/latest`)).toEqual(
      result,
    );
  });

  test('repeats, ends and revives deployments and releases', async () => {
    const broker = await start();
    const [deployed, released] = [await broker.deploy('C', '1'), await broker.release('C', '1')];
    expect((await broker.deploy('C', '1')).uuid).toBe(deployed.uuid);
    await broker.deploy('C', '2', { target: 'blue' });
    expect((await broker.request('DELETE', '/pacticipants/C/versions/1')).status).toBe(409);

    await broker.call('PATCH', deployed._links.self.href, { currentlyDeployed: false });
    await broker.call('PATCH', released._links.self.href, { currentlySupported: false });
    const { _links } = await broker.environment('prod');
    const live = await broker.call(
      'GET',
      `${_links['pb:currently-deployed-deployed-versions'].href}?pacticipant=C`,
    );
    expect(live._embedded.deployedVersions).toMatchObject([{ applicationInstance: 'blue' }]);
    expect(await broker.release('C', '1')).toMatchObject({
      uuid: released.uuid,
      currentlySupported: true,
    });
    expect((await broker.request('POST', '/environments', { name: 'prod' })).status).toBe(400);
  });

  test('deletes nothing that a live version rests on, so that a no stays a no', async () => {
    const broker = await start();
    await broker.publish('C', '1', [pact(1)]);
    await broker.publish('C', '2', [pact(2)]);
    await broker.verify(['C', '1'], ['P', '1'], false);
    const release = await broker.release('C', '1');
    const paths = [
      `${PAIR}/version/1`,
      '/integrations/provider/P/consumer/C',
      '/pacticipants/C/versions/1',
      '/pacticipants/P',
      '/pacticipants/C',
      `/environments/${(await broker.environment('prod')).uuid}`,
    ];
    for (const path of paths) {
      await expect(broker.call('DELETE', path)).rejects.toThrow(/ 409 .*C 1 is live in prod/);
    }
    await broker.call('DELETE', `${PAIR}/version/2`);
    expect((await broker.matrix('P', '1')).summary.deployable).toBe(false);

    await broker.call('PATCH', release._links.self.href, { currentlySupported: false });
    for (const path of paths) expect((await broker.request('DELETE', path)).status).toBe(204);
  });

  test('tears down an environment that is not for production, and then gives no answer for it', async () => {
    const broker = await start();
    const { uuid } = await broker.call('POST', '/environments', { name: 'preview' });
    await broker.deploy('C', '1', {}, 'preview');
    await broker.call('DELETE', `/environments/${uuid}`);
    await expect(broker.matrix('C', '1', 'environment=preview')).rejects.toThrow(/ 400 /);
  });

  test('forgets a deleted pacticipant with all that names it', async () => {
    const broker = await start();
    await broker.publish('C', '1', [pact(1)], { branch: 'main' });
    await broker.verify(['C', '1'], ['P', '1'], true);
    const { _links } = await broker.deploy('C', '1');
    await broker.call('PATCH', _links.self.href, { currentlyDeployed: false });
    await broker.call('DELETE', '/pacticipants/C');
    expect((await broker.matrix('P', '1')).matrix).toEqual([]);
    await broker.publish('C', '1', [pact(1)]);
    expect((await broker.request('GET', `${PAIR}/latest/verification-results/latest`)).status).toBe(
      404,
    );
  });
}
