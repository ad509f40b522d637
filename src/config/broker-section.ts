import { z } from 'zod';

export const BrokerSection = z.strictObject({});
