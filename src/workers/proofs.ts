import { serveLane } from '../broker/lane.ts';
import { provePact } from '../broker/proofs/prove-pact.ts';

serveLane(provePact);
