import { Command, START, StateGraph } from '@langchain/langgraph';
import { guardGraph } from 'agent-pact/langgraph';
import { expect, test } from 'vitest';
import { z } from 'zod';

const State = z.object({ dryRun: z.boolean().optional(), charged: z.boolean().optional() });

test('the guard stops a misspelt key that LangGraph would drop', async () => {
  const handOver = () => new Command({ goto: 'billing', update: { dry_run: true } });
  const graph = new StateGraph(State)
    .addNode('triage', handOver, { ends: ['billing'] })
    .addNode('billing', ({ dryRun }) => ({ charged: !dryRun }))
    .addEdge(START, 'triage');

  expect(await graph.compile().invoke({})).toEqual({ charged: true });
  await expect(guardGraph(graph).compile().invoke({})).rejects.toThrow('Rename it to dryRun.');
});
