import { z } from 'zod';

export const ReplaySection = z.strictObject({});
