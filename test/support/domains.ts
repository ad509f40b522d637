// Seeded traffic of made-up domains, with planted laws, which always hold, and habits, which nearly do.
/* oxlint-disable unicorn/no-thenable -- The name is that of the configuration. */
import type { ConversationRule } from '../../src/model/rule.ts';
import { Dice } from './random-schema.ts';

export interface Script {
  id: (prefix: string) => string;
  chance: (percent: number) => boolean;
  /** Whether the agent keeps a habit this time. */
  usually: () => boolean;
  user: (text: string) => void;
  /** Without a result, the callee refuses the call. */
  call: (type: string, body: object, result?: object) => void;
  event: (type: string, body: object) => void;
}

export interface Domain {
  laws: ConversationRule[];
  hasConversations: boolean;
  play(script: Script): void;
}

const within = (pointer: string) => ['conversation', pointer];

export const hotel: Domain = {
  hasConversations: true,
  laws: [
    { each: 'hold_room', grounded: ['/roomId'] },
    { each: 'confirm_hold', after: 'hold_room.result', by: within('/holdId') },
    { each: 'open_folio', then: 'close_folio.result', by: within('/folioId') },
  ],
  play({ id, chance, usually, user, call }) {
    const [guestId, roomId, holdId, folioId] = ['guest', 'room', 'hold', 'folio'].map(id);
    user(`I am ${guestId} and would like ${roomId}.`);
    if (!usually()) call('get_guest', { guestId: id('guess') });
    call('get_guest', { guestId }, { guestId });
    if (usually()) call('get_room', { roomId }, { roomId });
    call('hold_room', { roomId }, { holdId });
    if (!chance(80)) return;
    call('confirm_hold', { holdId }, { holdId });
    call('open_folio', { folioId }, { folioId });
    if (usually()) call('get_folio', { folioId }, { folioId });
    call('close_folio', { folioId }, { folioId });
  },
};

export const releases: Domain = {
  hasConversations: true,
  laws: [
    { each: 'promote', after: 'approve.result', by: within('/buildId') },
    { each: 'promote', atMost: 1, by: within('/buildId') },
    { each: 'getLogs', after: 'runTests.result', by: within('/runId') },
  ],
  play({ id, chance, usually, user, call }) {
    const [buildId, runId] = ['build', 'run'].map(id);
    user(`Please look after ${buildId}.`);
    // A habit whose name does not say that it only reads.
    if (usually()) call('inspect', { buildId }, { buildId });
    do call('runTests', { buildId }, { runId });
    while (chance(60));
    call('getLogs', { runId }, { lines: 3 });
    if (chance(30)) return call('discard', { buildId }, {});
    do call('approve', { buildId }, { buildId });
    while (chance(40));
    call('promote', { buildId }, { buildId });
  },
};

export const parcels: Domain = {
  hasConversations: false,
  laws: [
    { each: 'parcel.loaded', then: 'parcel.delivered', by: '/parcelId' },
    { each: 'parcel.delivered', after: 'parcel.loaded', by: '/parcelId' },
  ],
  play({ id, chance, usually, call, event }) {
    const parcelId = id('parcel');
    if (usually()) call('GET /parcels/:id', { parcelId }, { parcelId });
    if (chance(25)) return event('parcel.withdrawn', { parcelId });
    event('parcel.loaded', { parcelId });
    while (chance(50)) event('parcel.scanned', { parcelId });
    event('parcel.delivered', { parcelId });
  },
};

/** Types and ids drawn independently, so that whatever holds is chance. */
export const noise: Domain = {
  hasConversations: true,
  laws: [],
  play({ id, chance, user, call }) {
    const ids = ['a', 'b'].map(id);
    user('Hello.');
    for (let step = 0; step < 12; step++) {
      const body = { itemId: ids[Number(chance(50))] };
      call(`step_${Number(chance(50))}${Number(chance(30))}`, body, body);
    }
  },
};

/** Conversations that overlap in time. The agent keeps each habit in `habit` percent of them. */
export function trafficOf(domain: Domain, conversations: number, seed: number, habit = 97) {
  const dice = new Dice(seed);
  const chance = (percent: number) => dice.below(1000) < 10 * percent;
  const messages: { time: string; from: string; to: string; type: string; body: unknown }[] = [];
  for (let n = 0; n < conversations; n++) {
    let clock = Date.UTC(2030, 0) + n * 3000;
    const named = domain.hasConversations && { conversationId: `c${n}` };
    const send = (from: string, to: string, type: string, body: unknown, more = {}) =>
      void messages.push({
        time: new Date((clock += 701)).toJSON(),
        from,
        to,
        type,
        body,
        ...named,
        ...more,
      });
    domain.play({
      id: (prefix) => `${prefix}-${1e8 + dice.below(1e8)}`,
      chance,
      usually: () => chance(habit),
      user: (text) => send('user', 'agent', 'user.message', text),
      event: (type, body) => send('service', 'agent', type, body),
      call(type, body, result) {
        const callId = `call-${messages.length}`;
        send('agent', 'service', type, body, { callId });
        send('service', 'agent', `${type}.${result ? 'result' : 'error'}`, result ?? 'No.', {
          callId,
        });
      },
    });
  }
  return messages.sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
}
