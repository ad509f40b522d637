// A support agent's conversations, with three rules on each route and three conversation rules.
import { closeSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../inputs.js';

const [TEXT, NUMBER] = [{ type: 'string' }, { type: 'number' }];
const objectOf = (properties) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
});
const LINES = {
  type: 'array',
  items: objectOf({ sku: TEXT, quantity: { type: 'integer' }, amount: NUMBER }),
};

/** @type {[from: string, to: string, type: string, fields: object, rules: string[]][]} */
const ROUTES = [
  [
    'user',
    'support',
    'user.message',
    { text: TEXT, locale: TEXT, turn: NUMBER },
    ['size(self.text) > 0', 'size(self.locale) == 5', 'self.turn >= 1'],
  ],
  [
    'support',
    'orders',
    'get_order',
    { orderId: TEXT, limit: NUMBER, offset: NUMBER },
    ["self.orderId.startsWith('ord-')", 'self.limit > 0', 'self.offset < self.limit'],
  ],
  [
    'orders',
    'support',
    'get_order.result',
    { orderId: TEXT, status: TEXT, total: NUMBER, paid: NUMBER, lines: LINES },
    [
      'self.orderId == request.orderId',
      'self.paid <= self.total',
      'self.lines.map(l, l.amount).sum() == self.total',
    ],
  ],
  [
    'support',
    'orders',
    'refund',
    { orderId: TEXT, reason: TEXT, amount: NUMBER, fee: NUMBER },
    ["self.orderId.startsWith('ord-')", 'self.amount > 0', 'self.fee < self.amount'],
  ],
  [
    'orders',
    'support',
    'refund.result',
    { orderId: TEXT, refundId: TEXT, amount: NUMBER },
    ['self.orderId == request.orderId', 'self.amount <= request.amount', 'size(self.refundId) > 0'],
  ],
];

const CONVERSATIONS = `conversations:
  - { each: get_order, grounded: [/orderId] }
  - { each: refund, after: get_order.result, by: [conversation, /orderId] }
  - { each: refund, atMost: 1, by: /orderId }
`;

/** One in a thousand has a made-up id, and one a reply for another order. */
function bodiesOf(n) {
  const orderId = `ord-${1_000_000 + n}`;
  const lines = [1, 2, 3].map((k) => ({
    sku: `sku-${(n * k) % 9973}`,
    quantity: k,
    amount: 10 * k + (n % 50),
  }));
  const total = 60 + 3 * (n % 50);
  const named = n % 1000 === 500 ? 'my last order' : orderId;
  return [
    {
      text: `Hello, I would like my money back for ${named}, as it came broken.`,
      locale: 'en-GB',
      turn: 1,
    },
    { orderId, limit: 20, offset: 0 },
    { orderId, status: 'delivered', total, paid: total, lines },
    { orderId, reason: 'The goods were damaged in transit', amount: total, fee: 2.5 },
    { orderId: n % 1000 === 700 ? 'ord-1' : orderId, refundId: `ref-${n}`, amount: total },
  ];
}

/** So many conversations are open at a time. */
const OPEN = 200;

export function writeSupportDesk(folder, messages) {
  writeFiles(folder, {
    'agent-pact.yaml': CONVERSATIONS,
    'by-type.json': Object.fromEntries(
      ROUTES.map(([, , type, fields]) => [type, objectOf(fields)]),
    ),
    ...Object.fromEntries(
      ROUTES.map(([, to, type, fields, rules]) => [
        `schemas/${to}/accepts/${type}.schema.json`,
        { ...objectOf(fields), 'x-agent-pact': { rules } },
      ]),
    ),
  });
  const file = openSync(join(folder, 'traffic.jsonl'), 'w');
  let clock = Date.UTC(2027, 0);
  for (let first = 0; first * ROUTES.length < messages; first += OPEN) {
    const bodies = Array.from({ length: OPEN }, (_, at) => bodiesOf(first + at));
    const lines = ROUTES.flatMap(([from, to, type], step) =>
      bodies.map((own, at) => {
        const conversationId = `conversation-${first + at}`;
        const callId = step === 0 ? undefined : `call-${first + at}-${(step + 1) >> 1}`;
        const time = new Date(clock++).toISOString();
        return `${JSON.stringify({ time, from, to, type, body: own[step], callId, conversationId })}\n`;
      }),
    );
    writeSync(file, lines.join(''));
  }
  closeSync(file);
}
