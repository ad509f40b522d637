import { once } from 'node:events';
import type { VerifyOptions } from './options.ts';
import type { VerifyReport } from './report.ts';
import { planVerification } from './verification.ts';

/** Plans a verification, runs each of its checks, and reports. */
export async function verifySender<Contracts>(
  sender: string,
  options: VerifyOptions<Contracts> = {},
): Promise<VerifyReport> {
  const verification = await planVerification(sender, options as VerifyOptions);
  const { checks } = verification;
  async function runAll(): Promise<void> {
    await Promise.all(checks.filter((each) => each.isIndependent).map((each) => each.run()));
    for (const check of checks) if (!check.isIndependent) await check.run();
  }
  const { signal } = options;
  try {
    signal?.throwIfAborted();
    await Promise.race([runAll(), ...(signal ? [once(signal, 'abort')] : [])]);
    signal?.throwIfAborted();
    return await verification.finish();
  } finally {
    await verification.close();
  }
}
