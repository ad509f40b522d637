import { isContract } from '../../contracts/is-contract.ts';
import { InputError } from '../../support/input-error.ts';
import { refuseUnknownOptions, requireFunction } from '../../support/options.ts';
import type { Interaction } from '../../contracts/pact/model.ts';
import { type Send, SEND_OPTIONS, type VerifyOptions } from './options.ts';
import { checkIdentity } from './sampling.ts';
import { resultType } from '../../model/route.ts';

export interface TypedSend extends Send {
  type: string;
}

/** The `sends` option, checked and ready for look-up. */
export interface Sends {
  all: TypedSend[];
  find(interaction: Interaction): TypedSend | undefined;
}

function checked(key: string, send: Send): TypedSend {
  const place = `sends[${JSON.stringify(key)}]`;
  if (isContract(send) || (send?.contract ?? send?.produce) === undefined) {
    throw new InputError(`${place} must be { produce, contract }, with at least one of them.`);
  }
  refuseUnknownOptions(place, send, SEND_OPTIONS);
  checkIdentity(`${place}.`, send);
  const { contract, produce } = send;
  if (produce !== undefined) requireFunction(`${place}.produce`, produce);
  if (contract !== undefined && !isContract(contract)) {
    throw new InputError(`${place}.contract must be made by contract().`);
  }
  if (contract === undefined && send.version !== undefined) {
    throw new InputError(`${place}.version needs the contract that has that version.`);
  }
  return { ...send, type: key === contract?.response?.type ? contract.type : key };
}

/** A contract of the other kind describes another route, and would leave this one unproved. */
export function refuseOtherKind(send: TypedSend | undefined, interaction: Interaction): void {
  const { type, kind, origin, consumer, provider } = interaction;
  if (!send?.contract || send.type !== type || origin === 'stock') return;
  if ((kind === 'message') === (send.contract.kind === 'message')) return;
  const wanted = kind === 'message' ? 'a one-way message' : 'a call, with { request, response }';
  const fix =
    kind === 'message'
      ? ` A call's contract is for its callee. If ${provider} makes the call, give contract(${JSON.stringify(type)}, REQUEST_SCHEMA).`
      : '';
  throw new InputError(
    `sends[${JSON.stringify(type)}].contract must describe ${wanted}, as ${consumer} expects.${fix}`,
  );
}

export function readSends(given: VerifyOptions['sends'] = {}): Sends {
  const all = Object.entries(given).flatMap(([key, entry]) =>
    [typeof entry === 'function' ? { produce: entry } : entry].flat().map((s) => checked(key, s)),
  );
  const keyOf = (type: string, to?: string): string => JSON.stringify([type, to]);
  const byKey = new Map<string, TypedSend>();
  for (const send of all) {
    const key = keyOf(send.type, send.to);
    if (byKey.has(key)) throw new InputError(`sends has ${send.type} twice for one receiver.`);
    byKey.set(key, send);
  }
  const find = (type: string, to: string): TypedSend | undefined =>
    byKey.get(keyOf(type, to)) ?? byKey.get(keyOf(type));
  return {
    all,
    find: ({ type, consumer, kind }) =>
      find(type, consumer) ?? (kind === 'message' ? undefined : find(resultType(type), consumer)),
  };
}
