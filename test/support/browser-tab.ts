import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Browser, BrowserContextOptions, Locator } from 'playwright-core';
import { onTestFinished } from 'vitest';

/** A tab that lasts for one test. `faults` lists errors, dialogs and requests to outside `url`. */
export async function openTab(browser: Browser, url: string, options: BrowserContextOptions = {}) {
  const page = await browser.newPage({
    baseURL: `${url}/ui/`,
    viewport: { width: 1280, height: 900 },
    ...options,
  });
  onTestFinished(() => page.close());
  page.setDefaultTimeout(30_000);
  const faults: string[] = [];
  page.on('console', (message) => faults.push(message.text()));
  page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on('request', (asked) => asked.url().startsWith(url) || faults.push(asked.url()));
  const text = async (selector = 'main') => (await page.innerText(selector)).replace(/\s+/g, ' ');
  return {
    page,
    faults,
    text,
    link: (name: string) => page.getByRole('link', { name, exact: true }),
    /** Gives the status and then the text. */
    async open(address: string) {
      return `${(await page.goto(address))!.status()} ${await text()}`;
    },
    async follow(locator: Locator) {
      await Promise.all([page.waitForEvent('load'), locator.first().click()]);
      return text();
    },
  };
}

/** A proxy that serves `target` below `path`, and nothing else. */
export async function behindPath(target: string, path: string): Promise<string> {
  const server = createServer((asked, answer) => {
    if (!asked.url!.startsWith(`${path}/`)) return void answer.writeHead(502).end();
    const options = { method: asked.method, headers: asked.headers };
    const forwarded = request(target + asked.url!.slice(path.length), options, (reply) =>
      reply.pipe(answer.writeHead(reply.statusCode!, reply.headers)),
    );
    asked.pipe(forwarded);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`;
}
