import { ClientFactory } from '@a2a-js/sdk/client';
import type { AgentExecutor } from '@a2a-js/sdk/server';
import { START, StateGraph } from '@langchain/langgraph';
import { Agent, run } from '@openai/agents';
import { type InferToolInput, tool } from 'ai';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';
import { chainOf, guardExecutor, guardInterceptor } from '../../../src/entries/a2a.ts';
import { guardTools } from '../../../src/entries/ai-sdk.ts';
import { guardGraph } from '../../../src/entries/langgraph.ts';
import { guardAgent } from '../../../src/entries/openai-agents.ts';

const Order = z.object({ sku: z.string() });

const tools = guardTools({ quote: tool({ inputSchema: Order, execute: ({ sku }) => sku.length }) });
expectTypeOf<InferToolInput<typeof tools.quote>>().toEqualTypeOf<{ sku: string }>();

const agent = guardAgent(new Agent({ name: 'billing', outputType: Order }));
expectTypeOf((await run(agent, '')).finalOutput).toEqualTypeOf<{ sku: string } | undefined>();

const graph = guardGraph(new StateGraph(Order).addNode('bill', () => ({}))).addEdge(START, 'bill');
expectTypeOf((await graph.compile().invoke({ sku: 'a' })).sku).toEqualTypeOf<string>();

declare const executor: AgentExecutor;
expectTypeOf(guardExecutor(executor, { client: chainOf })).toEqualTypeOf<AgentExecutor>();
expectTypeOf(
  new ClientFactory({ transports: [], clientConfig: { interceptors: [guardInterceptor()] } }),
).toBeObject();
