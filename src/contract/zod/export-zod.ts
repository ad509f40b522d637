import { type $ZodType, toJSONSchema } from 'zod/v4/core';
import type { MessageSchema } from '../../schema/types.ts';

export function exportZod(schema: $ZodType, io: 'input' | 'output'): MessageSchema {
  return { schema: { ...toJSONSchema(schema, { io, unrepresentable: 'any' }) } };
}
