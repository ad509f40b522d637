// What a team would write for the support desk's rules: readline, Ajv and checks by hand. It takes
// the lines to be in order, and forgets a conversation at its last message, which it knows.
import { createReadStream, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Ajv2020 } from 'ajv/dist/2020.js';

const ajv = new Ajv2020({ strict: false });
const schemas = Object.entries(JSON.parse(readFileSync('by-type.json', 'utf8')));
const validators = new Map(schemas.map(([type, schema]) => [type, ajv.compile(schema)]));

const RULES = {
  'user.message': (self) => self.text.length > 0 && self.locale.length === 5 && self.turn >= 1,
  get_order: (self) =>
    self.orderId.startsWith('ord-') && self.limit > 0 && self.offset < self.limit,
  'get_order.result': (self, request) =>
    self.orderId === request.orderId &&
    self.paid <= self.total &&
    self.lines.reduce((sum, line) => sum + line.amount, 0) === self.total,
  refund: (self) => self.orderId.startsWith('ord-') && self.amount > 0 && self.fee < self.amount,
  'refund.result': (self, request) =>
    self.orderId === request.orderId && self.amount <= request.amount && self.refundId.length > 0,
};

const [calls, conversations, refunded] = [new Map(), new Map(), new Set()];
const counts = { messages: 0, violations: 0 };

createInterface({ input: createReadStream('traffic.jsonl'), crlfDelay: Infinity })
  .on('line', (line) => {
    const { to, type, body, callId, conversationId } = JSON.parse(line);
    counts.messages++;
    const request = calls.get(callId);
    if (request) calls.delete(callId);
    else if (callId) calls.set(callId, body);
    if (!validators.get(type)(body) || !RULES[type](body, request)) counts.violations++;

    let state = conversations.get(conversationId);
    if (!state) conversations.set(conversationId, (state = { told: [], orders: new Set() }));
    if (to === 'support') state.told.push(line);
    if (type === 'get_order') {
      const wanted = body.orderId.toLowerCase();
      if (!state.told.some((text) => text.toLowerCase().includes(wanted))) counts.violations++;
    } else if (type === 'get_order.result') state.orders.add(body.orderId);
    else if (type === 'refund') {
      if (!state.orders.has(body.orderId)) counts.violations++;
      if (refunded.has(body.orderId)) counts.violations++;
      refunded.add(body.orderId);
    } else if (type === 'refund.result') conversations.delete(conversationId);
  })
  .on('close', () => console.log(JSON.stringify(counts)));
