import { join } from 'node:path';
import { brokerSuite } from '../../support/broker-suites/all.ts';
import { folderWith } from '../../support/folder.ts';

brokerSuite(async () => join(folderWith(), 'broker.sqlite'));
