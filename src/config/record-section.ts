import { z } from 'zod';

export const RecordSection = z.strictObject({});
