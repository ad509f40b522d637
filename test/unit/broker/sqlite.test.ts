import { stockScenarios } from '../../support/broker-suites/scenarios.ts';
import { startTestBroker } from '../../support/broker.ts';

stockScenarios(startTestBroker);
