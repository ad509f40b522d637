// Stands in for a tracer. It writes the shop's last two days to traces/, as OpenTelemetry exports them.
import { mkdirSync, writeFileSync } from 'node:fs';

const DAY = 24 * 60 * 60 * 1000;
const REFUND_TOOL = {
  type: 'function',
  name: 'refund',
  parameters: {
    type: 'object',
    properties: {
      orderId: { type: 'string' },
      amount: { type: 'number' },
      creditNote: { type: 'string' },
    },
    required: ['orderId', 'amount'],
  },
};

/** One conversation: a customer asks support for a refund, and support calls billing. */
function traceOf(number, start, mistake = (request) => request) {
  const asked = { orderId: `A-${1000 + number}`, amount: 5 + ((number * 37) % 90) + 0.5 };
  const request = mistake(number % 3 ? { ...asked, creditNote: `CN-${number}` } : asked);
  const reply = { orderId: request.orderId, refunded: request.amount };
  const question = { type: 'text', content: `Please refund order ${asked.orderId}.` };
  const call = { type: 'tool_call', id: `call_${number}`, name: 'refund', arguments: request };

  const span = (id, parent, [from, to], operation, attributes) => ({
    traceId: String(number).padStart(32, '0'),
    spanId: String(id).padStart(16, '0'),
    parentSpanId: parent && String(parent).padStart(16, '0'),
    name: operation,
    startTimeUnixNano: `${start + from}000000`,
    endTimeUnixNano: `${start + to}000000`,
    attributes: Object.entries({ 'operation.name': operation, ...attributes }).map(
      ([key, value]) => ({
        key: `gen_ai.${key}`,
        value: { stringValue: typeof value === 'string' ? value : JSON.stringify(value) },
      }),
    ),
  });
  const spans = [
    span(2, 1, [100, 900], 'chat', {
      'tool.definitions': [REFUND_TOOL],
      'input.messages': [{ role: 'user', parts: [question] }],
      'output.messages': [{ role: 'assistant', parts: [call] }],
    }),
    span(4, 3, [1100, 1900], 'invoke_agent', { 'agent.name': 'billing' }),
    span(3, 1, [1000, 2000], 'execute_tool', {
      'tool.name': 'refund',
      'tool.call.id': call.id,
      'tool.call.arguments': request,
      'tool.call.result': reply,
    }),
    span(1, undefined, [0, 3000], 'invoke_agent', { 'agent.name': 'support' }),
  ];
  return `${JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] })}\n`;
}

function writeDay(name, firstNumber, start, mistakes = {}) {
  const traces = Array.from({ length: 40 }, (_, index) =>
    traceOf(firstNumber + index, start + index * 60_000, mistakes[index]),
  );
  writeFileSync(`traces/${name}.jsonl`, traces.join(''));
}

mkdirSync('traces', { recursive: true });
writeDay('yesterday', 1, Date.now() - DAY);
writeDay('today', 41, Date.now() - DAY / 24, {
  11: ({ creditNote, ...rest }) => ({ ...rest, credit_note: creditNote }),
  23: (request) => ({ ...request, orderId: 'A-1234' }),
});
