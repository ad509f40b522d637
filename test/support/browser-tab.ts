import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Locator, Page } from 'playwright-core';
import { onTestFinished } from 'vitest';

interface Looks {
  width?: number;
  colorScheme?: 'light' | 'dark';
}

/**
 * Takes `page` over for one test, since a new one costs a process. Addresses are relative to the
 * pages of the broker at `url`. `faults` lists errors, dialogs and requests to elsewhere.
 */
export async function useTab(
  page: Page,
  url: string,
  { width = 1280, colorScheme = 'light' }: Looks = {},
) {
  await page.setViewportSize({ width, height: 800 });
  await page.emulateMedia({ colorScheme });
  await page.setExtraHTTPHeaders({});
  onTestFinished(() => void page.removeAllListeners());
  const faults: string[] = [];
  page.on('console', (message) => faults.push(message.text()));
  page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on('request', (asked) => asked.url().startsWith(url) || faults.push(asked.url()));
  const text = (selector = 'main') =>
    page.evaluate(
      (within) => document.querySelector<HTMLElement>(within)!.innerText.replace(/\s+/g, ' '),
      selector,
    );
  return {
    page,
    faults,
    text,
    link: (name: string) => page.getByRole('link', { name, exact: true }),
    /** Gives the status and then the text. */
    open: async (address: string) => {
      return `${(await page.goto(new URL(address, `${url}/ui/`).href))!.status()} ${await text()}`;
    },
    /** Has the browser parse a page without showing it, which costs a tenth as much. */
    peek: async (address: string) => {
      const response = await fetch(new URL(address, `${url}/ui/`));
      const parsed = await page.evaluate(
        (source) => {
          const { body } = new DOMParser().parseFromString(source, 'text/html');
          return {
            text: body.querySelector('main')!.textContent.replace(/\s+/g, ' '),
            active: body.querySelectorAll('img, script, [onerror]').length,
            links: [...body.querySelectorAll('main a')].map((a) => [
              a.textContent,
              a.getAttribute('href')!,
            ]),
          };
        },
        await response.text(),
      );
      return { ...parsed, response };
    },
    follow: async (locator: Locator) => {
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
    // The browser may still be asking for an icon when the test closes its broker.
    asked.pipe(forwarded.on('error', () => answer.destroy()));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`;
}
