import { z } from 'zod';

const Text = z.string().min(1);

/** How commands reach a broker. */
export const BrokerSection = z.strictObject({
  baseUrl: Text.optional(),
  token: Text.optional(),
  username: Text.optional(),
  password: Text.optional(),
});
