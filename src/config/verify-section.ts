import { z } from 'zod';

export const VerifySection = z.strictObject({});
