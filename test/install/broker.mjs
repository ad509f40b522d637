import assert from 'node:assert/strict';
import { startBroker } from 'agent-pact/broker';

const broker = await startBroker({ db: 'broker.sqlite', port: 0 });
assert.equal((await fetch(`${broker.url}/diagnostic/status/heartbeat`)).status, 200);
await broker.close();
