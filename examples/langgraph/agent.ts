import { AIMessage } from '@langchain/core/messages';
import { tool } from '@langchain/core/tools';
import { fakeModel } from '@langchain/core/testing';
import { MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { z } from 'zod';

const refund = tool(() => Promise.reject(new Error('The bank cannot be reached from a test.')), {
  name: 'refund',
  description: 'Pays an order back.',
  schema: z.object({ orderId: z.string(), dryRun: z.boolean().optional() }),
});

// In place of a real model, so that the example runs offline.
const model = fakeModel()
  .respondWithTools([{ name: 'refund', args: { orderId: 'A-1001' } }])
  .respond(new AIMessage('It is refunded.'))
  .bindTools([refund]);

export const support = new StateGraph(MessagesAnnotation)
  .addNode('think', async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
  .addNode('tools', new ToolNode([refund]))
  .addEdge(START, 'think')
  .addConditionalEdges('think', toolsCondition)
  .addEdge('tools', 'think')
  .compile({ name: 'support' });
