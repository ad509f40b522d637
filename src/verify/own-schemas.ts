import { andThen, once } from '../contract/eventually.ts';
import type { Eventually, Message, Parsed } from '../contract/types.ts';
import { type Finding, resultType } from '../finding/finding.ts';
import type { Json } from '../finding/json.ts';
import type { PublishedSchema } from '../pact/published.ts';
import type { Party } from '../prove/types.ts';
import { resolveSchema } from '../schema/resolve.ts';
import { accepts } from '../schema/validate.ts';
import { problem } from './report.ts';
import type { TypedSend } from './sends.ts';

/** A published schema, with its contract's own validator where that is at hand. */
export interface OwnSchema extends PublishedSchema, Party {
  refusals?: (body: Json, reader: string) => Eventually<Finding[]>;
  /** For a message of a version other than the published one, where every field would look wrong. */
  otherVersion?: (body: Json) => Finding | undefined;
}

type Validator = Required<Pick<OwnSchema, 'refusals' | 'accepts'>>;

function validator(parse: (body: Json, reader?: string) => Eventually<Parsed>): Validator {
  // The schema's checker has already named any look-alike field.
  const refusals = (body: Json, reader?: string): Eventually<Finding[]> =>
    andThen(parse(body, reader), (parsed) =>
      parsed.ok || 'value' in parsed ? [] : parsed.findings,
    );
  return {
    refusals,
    // A proof cannot wait, so an asynchronous refinement has no say on a witness.
    accepts(body) {
      const found = refusals(body);
      return Array.isArray(found) ? found.length === 0 : undefined;
    },
  };
}

function sentSchema(
  message: Message,
  version = message.current,
): Party & Validator & Pick<OwnSchema, 'otherVersion'> {
  const input = once(() => resolveSchema(message.accepted(version).schema));
  return {
    ...message.sent(version),
    otherVersion(body) {
      const actual = message.versionOf(body);
      if (actual === undefined || actual === version) return undefined;
      const fix = `Send ${version}, or put version: '${actual}' beside the contract.`;
      return problem('wrong-version', `is of ${actual}, and its sender publishes ${version}.`, fix);
    },
    // The validator reads what goes into a transform, so it has no say on what only comes out.
    ...validator((body, reader) =>
      accepts(input(), body)
        ? message.send(body, { version, reader, values: true })
        : { ok: true, value: body },
    ),
  };
}

/** What a sender's contracts say that it sends and, for the calls that it serves, accepts. */
export function schemasOfContracts(agent: string, sends: readonly TypedSend[]): OwnSchema[] {
  return sends.flatMap(({ type, contract, version, to: peer }): OwnSchema[] => {
    if (!contract) return [];
    const owner = { agent, ...(peer !== undefined && { peer }) };
    const { message, response } = contract;
    if (!response) return [{ ...owner, side: 'sends', type, ...sentSchema(message, version) }];
    const receive = validator((body, reader) => message.receive(body, { reader, values: true }));
    return [
      { ...owner, side: 'accepts', type, ...message.accepted(), ...receive },
      { ...owner, side: 'sends', type: resultType(type), ...sentSchema(response, version) },
    ];
  });
}
