// An AI SDK agent with a scripted model. It sends its traces to OTEL_EXPORTER_OTLP_ENDPOINT.
import { OpenTelemetry } from '@ai-sdk/otel';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { generateText, registerTelemetry, stepCountIs, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { z } from 'zod';

const provider = new NodeTracerProvider({
  spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
});
provider.register();
registerTelemetry(new OpenTelemetry());

const calls = [
  { order: 'A1', cents: 500, reason: 'late' },
  { order: 'A2', cents: 'five', reason: 'late' },
  { order: 'A3', cents: 500, reason: 'bored' },
  { cents: 500, reason: 'late' },
];
const turns = calls.map((input, index) => ({
  type: 'tool-call',
  toolCallId: `call-${index}`,
  toolName: 'refund',
  input: JSON.stringify(input),
}));
const model = new MockLanguageModelV3({
  doGenerate: async () => ({
    finishReason: { unified: turns.length > 0 ? 'tool-calls' : 'stop' },
    content: [turns.shift() ?? { type: 'text', text: 'Done.' }],
    usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
    warnings: [],
  }),
});
const refund = tool({
  description: 'Refunds an order.',
  inputSchema: z.object({ order: z.string(), cents: z.int(), reason: z.enum(['damaged', 'late']) }),
  execute: ({ cents }) => ({ refunded: cents }),
});

await generateText({
  model,
  tools: { refund },
  prompt: 'Refund my orders.',
  stopWhen: stepCountIs(calls.length + 1),
  telemetry: { functionId: 'support' },
});
await provider.shutdown();
