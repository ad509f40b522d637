export const TIMED_OUT = Symbol('timed out');

/** Gives up on `task` after `ms`, and aborts its signal, whether or not the task heeds it. */
export async function withTimeout<Result>(
  ms: number,
  task: (controller: Pick<AbortController, 'signal'>) => Promise<Result>,
): Promise<Result | typeof TIMED_OUT> {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<typeof TIMED_OUT>((resolve) => {
    timer = setTimeout(() => {
      resolve(TIMED_OUT);
      controller.abort(new DOMException(`No answer within ${ms} ms.`, 'TimeoutError'));
    }, ms);
  });
  try {
    return await Promise.race([expiry, task(controller)]);
  } finally {
    clearTimeout(timer);
  }
}
