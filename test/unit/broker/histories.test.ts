import { historyScenarios } from '../../support/broker-suites/histories.ts';
import { startTestBroker } from '../../support/broker.ts';

historyScenarios(() => startTestBroker());
