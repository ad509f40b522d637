// Replay on one thread beside readline with Ajv and with ata-validator, which only count, on traffic
// of many shapes. SHAPES_MB sets the size of each recording (60), and SHAPES_ONLY picks shapes, such
// as lookbehind,drift. Whole processes are timed, and each time is the better of two rounds.
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, printTable, scratchFolder, timeNode } from './measure.js';
import { SHAPES, writeShape } from './replay/shapes.js';

const MEGABYTES = Number(process.env.SHAPES_MB ?? 60);
const names = process.env.SHAPES_ONLY?.split(',') ?? Object.keys(SHAPES);
const PEER = join(import.meta.dirname, 'replay/peer.js');
const scratch = scratchFolder();

const fastest = (runs) => runs.toSorted((a, b) => a.cpuMs - b.cpuMs)[0];

function measure(name) {
  const cwd = join(scratch, name);
  const { args = [], isExcused } = writeShape(name, cwd, MEGABYTES);
  const kilobytes = statSync(join(cwd, 'traffic.jsonl')).size / 1000;
  const timeReplay = () =>
    timeNode([CLI, 'replay', 'traffic.jsonl', '--json', '--threads', '1', ...args], {
      cwd,
      statuses: [0, 1, 3],
    });
  const timePeer = (peer) => ({
    peer,
    ...timeNode([PEER, peer, 'traffic.jsonl', 'by-type.json'], { cwd }),
  });

  const [first, ajv, ata] = [timeReplay(), timePeer('ajv'), timePeer('ata')];
  const ours = fastest([first, timeReplay()]);
  const peer = fastest([ajv, ata, timePeer(fastest([ajv, ata]).peer)]);
  rmSync(cwd, { recursive: true });

  const [{ messages, violations }, counted] = [ours, ajv].map(({ stdout }) => JSON.parse(stdout));
  if (messages !== counted.messages || violations !== (isExcused ? 0 : counted.violations)) {
    throw new Error(`${name}: Ajv counts ${ajv.stdout}, replay ${violations} in ${messages}`);
  }
  return {
    shape: name,
    'wrong lines, %': (100 * violations) / messages,
    'fastest peer': peer.peer,
    'its MB per CPU s': kilobytes / peer.cpuMs,
    replay: kilobytes / ours.cpuMs,
    'times the peer': peer.cpuMs / ours.cpuMs,
    'peak MiB': ours.peakMiB,
  };
}

printTable(`Replay of ${MEGABYTES} MB in each shape`, names.map(measure));
