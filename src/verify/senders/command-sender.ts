import { wireBody } from '../wire-body.ts';
import { unwrapMetadata } from './metadata.ts';
import { readBody } from './read-body.ts';
import type { Reply, Sender, Source } from './sender.ts';
import { startShell } from './shell.ts';

function toReply(bytes: Buffer): Reply {
  const wire = wireBody({ bytes });
  const unwrapped = 'body' in wire ? unwrapMetadata(wire.body) : undefined;
  return unwrapped?.metadata ? unwrapped : { bytes, wire };
}

/** A program in any language. It is run once for each sample. */
export function commandSender(command: string): Sender {
  const source: Source = {
    async draw({ signal, ...input }) {
      const { child, ended, stop } = startShell(command);
      signal.addEventListener('abort', stop);
      child.stdin.end(`${JSON.stringify(input)}\n`);
      const [bytes] = await Promise.all([readBody(child.stdout), ended]).finally(stop);
      return [toReply(bytes)];
    },
  };
  return { sourceFor: ({ kind }) => (kind === 'http' ? undefined : source) };
}
