import { wireBody } from '../wire-body.ts';
import { unwrapMetadata } from './metadata.ts';
import { readBody } from './read-body.ts';
import type { SenderReply, Sender, SampleSource } from './sender.ts';
import { openShell } from './shell.ts';
import { stringifyAsRead } from '../../../support/numerals.ts';

function toReply(bytes: Buffer): SenderReply {
  const wire = wireBody({ bytes });
  const unwrapped = 'body' in wire ? unwrapMetadata(wire.body) : undefined;
  return unwrapped?.metadata ? unwrapped : { bytes, wire };
}

/** A program in any language. It is run once for each sample. */
export function commandSender(command: string, cwd?: string): Sender {
  const shell = openShell(command, cwd);
  const source: SampleSource = {
    isStartedByUs: true,
    async draw({ signal, ...input }) {
      const { stdin, stdout, ended, stop } = (await shell).run();
      signal.addEventListener('abort', stop);
      stdin.end(`${stringifyAsRead(input)}\n`);
      const output = readBody(stdout);
      // Output past the limit is not read, so the command would never end.
      output.catch(stop);
      const [bytes] = await Promise.all([output, ended]);
      return [toReply(bytes)];
    },
  };
  return {
    sourceFor: ({ kind }) => (kind === 'http' ? undefined : source),
    close: async () => (await shell).close(),
  };
}
