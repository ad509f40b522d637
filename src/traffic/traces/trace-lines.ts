import type { TrafficMessage } from '../../model/message.ts';
import { isObject } from '../../support/json.ts';
import { obtain } from '../../support/lists.ts';
import type { Recording } from '../sources/list-recordings.ts';
import type { Recognised } from '../sources/recognise.ts';
import type { Chunk } from '../sources/source.ts';
import { BATCH, type Batch, TraceFiles } from './trace-files.ts';
import { stringifyAsRead } from '../../support/numerals.ts';

type FileChunk = [file: string, chunk: Chunk];

/** A tool's calls share its definition, which is mostly longer than they are. */
const definitionTexts = new WeakMap<object, string>();

function lineOf(message: TrafficMessage): string {
  const { definition } = message;
  if (!isObject(definition)) return stringifyAsRead(message);
  const text = obtain(definitionTexts, definition, () => stringifyAsRead(definition));
  return `${stringifyAsRead({ ...message, definition: undefined }).slice(0, -1)},"definition":${text}}`;
}

function* chunksOf({ messages, faults }: Batch): Generator<FileChunk> {
  for (const { file, reason, line, byte } of faults) {
    const place = line ? `line ${line}` : byte !== undefined && `what starts at byte ${byte}`;
    yield [
      file,
      { reason: place ? `is read only in part: ${place} ${reason}` : reason, isFile: true },
    ];
  }
  let text = '';
  for (const [index, { file, message }] of messages.entries()) {
    text += `${lineOf(message)}\n`;
    if (messages[index + 1]?.file === file && (index + 1) % BATCH > 0) continue;
    yield [file, Buffer.from(text)];
    text = '';
  }
}

/** Traces as the lines of recordings. A file's lines may come after those of a later one. */
export async function* linesOfTraces(
  recordings: readonly Recording[],
  begun?: Recognised,
): AsyncGenerator<FileChunk> {
  const files = new TraceFiles();
  let hasFaults = false;
  for (const recording of recordings) {
    for await (const batch of files.read(recording, begun)) {
      hasFaults ||= batch.faults.length > 0;
      yield* chunksOf(batch);
    }
  }
  const { contents, notes, ...rest } = files.end();
  yield* chunksOf(rest);
  const isEmpty = contents.toolCalls + contents.handoffs + contents.userTurns === 0;
  // Calls that cannot be checked must not pass for calls that hold.
  if (recordings[0] && (contents.withoutPayload > 0 || (isEmpty && !hasFaults))) {
    const reason = `gives too little to check. ${notes.join(' ').slice(0, -1)}`;
    yield [recordings[0].file, { reason, isFile: true }];
  }
}
