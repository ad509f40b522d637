import { startTestBroker } from '../broker.ts';
import { evidenceScenarios } from './evidence.ts';
import { freshnessScenarios } from './freshness.ts';
import { maintenanceScenarios } from './maintenance.ts';
import { reservationScenarios } from './reservations.ts';
import { resourceScenarios } from './resources.ts';
import { stockScenarios } from './scenarios.ts';
import { teamScenarios } from './teams.ts';
import { webhookScenarios } from './webhooks.ts';

/** The one suite that every database must pass. `newDatabase` gives the location of an empty one. */
export function brokerSuite(newDatabase: () => Promise<string>) {
  const start = async (options = {}) => startTestBroker({ db: await newDatabase(), ...options });
  stockScenarios(start);
  resourceScenarios(start);
  evidenceScenarios(start);
  webhookScenarios(newDatabase);
  teamScenarios(newDatabase);
  freshnessScenarios(newDatabase);
  maintenanceScenarios(newDatabase);
  reservationScenarios(newDatabase);
}
