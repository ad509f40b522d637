import { type OwnCodeOptions, startOwnCode } from '../../contracts/receiver-program/own-code.ts';
import { canonicalHash } from '../../support/canonical.ts';
import { InputError } from '../../support/input-error.ts';
import type { ReplayJob } from './job.ts';
import type { ReceiversContract } from './validators.ts';

/** Runs `replay` with a contract for each schema of a receiver that its program or its models can judge. */
export async function withOwnCode<Result>(
  job: ReplayJob,
  { receiver, ...options }: OwnCodeOptions & { receiver?: string },
  replay: (contracts?: ReceiversContract[]) => Promise<Result>,
): Promise<Result> {
  if ((receiver === undefined) !== ((options.command ?? options.pydantic) === undefined)) {
    throw new InputError('--receiver names whose code --pydantic or --command is. Give both.');
  }
  const code = await startOwnCode(options);
  if (!code) return replay();
  try {
    const stated = [
      ...job.expectations
        .filter(({ to, owner, isSilent }) => to === receiver && owner === 'receiver' && !isSilent)
        .flatMap(({ type, choices }) => choices.map((expected) => ({ type, expected }))),
      ...job.published
        .filter(({ agent, direction }) => agent === receiver && direction === 'accepts')
        .map((expected) => ({ type: expected.type, expected })),
    ];
    const contracts = new Map<string, ReceiversContract>();
    for (const { type, expected } of stated) {
      const message = code.messageFor(type, expected);
      const hash = canonicalHash([type, expected.schema, expected.losses]);
      if (message)
        contracts.set(hash, { '~agentPact': 1, kind: 'message', type, hash, message, receiver });
    }
    if (contracts.size > 0) return await replay([...contracts.values()]);
    throw new InputError(
      options.pydantic
        ? `No pact of ${receiver} was written from ${options.pydantic.join(' or ')} as it is now. Run expect again, or check out the version of the pact.`
        : `The command lists no type that ${receiver} has a pact for.`,
    );
  } finally {
    await code.close();
  }
}
