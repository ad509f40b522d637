import { receivingParty, sendingParty } from '../../contracts/parties.ts';
import type { Message, Parsed } from '../../contracts/types.ts';
import { atRoot, type Finding } from '../../model/finding.ts';
import type { Json } from '../../support/json.ts';
import type { PublishedSchema } from '../../contracts/pact/published.ts';
import type { Party } from '../../schema/prove/types.ts';
import type { CheckOptions } from '../../schema/checker.ts';
import type { TypedSend } from './sends.ts';
import { resultType } from '../../model/route.ts';
import type { Eventually } from '../../support/eventually.ts';

/** What a contract knows beyond its schema. */
interface ContractSide extends Party {
  /** The verdict of its own validator, where that has a say. */
  parse?: (body: Json, options: CheckOptions) => Eventually<Parsed> | undefined;
  /** For a message of a version other than the published one, where every field would look wrong. */
  otherVersion?: (body: Json) => Finding | undefined;
}

export interface OwnSchema extends PublishedSchema, ContractSide {
  /** A file about a tool, which the server's tool list does not back up. */
  isUnlisted?: true;
}

function sentSide(message: Message, version = message.current): ContractSide {
  return {
    ...sendingParty(message, version),
    otherVersion(body) {
      const actual = message.versionOf(body);
      if (actual === undefined || actual === version) return undefined;
      const fix = `Send ${version}, or put version: '${actual}' beside the contract.`;
      return atRoot('wrong-version', `is of ${actual}, and its sender publishes ${version}.`, fix);
    },
  };
}

function acceptedSide(message: Message): ContractSide {
  return {
    ...receivingParty(message),
    parse: (body, options) => message.receive(body, options),
  };
}

/** What a sender's contracts say that it sends and, for the calls that it serves, accepts. */
export function schemasOfContracts(agent: string, sends: readonly TypedSend[]): OwnSchema[] {
  return sends.flatMap(({ type, contract, version, to: peer }): OwnSchema[] => {
    if (!contract) return [];
    const owner = { agent, ...(peer !== undefined && { peer }) };
    const { message, response } = contract;
    if (!response) return [{ ...owner, direction: 'sends', type, ...sentSide(message, version) }];
    return [
      { ...owner, direction: 'accepts', type, ...acceptedSide(message) },
      { ...owner, direction: 'sends', type: resultType(type), ...sentSide(response, version) },
    ];
  });
}
