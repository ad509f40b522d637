// Draws docs/fleet.png. After `npm run bundle`: node bench/broker/picture.js [CHROMIUM]
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { organisation } from './organisation.js';

const TEAMS = {
  support: ['triage', 'orchestrator'],
  payments: ['billing', 'refunds', 'ledger'],
  logistics: ['shipping', 'tracking'],
};
const ROUTES = [
  { from: 'triage', to: 'orchestrator', type: 'ticket.routed', messages: 9120 },
  { from: 'orchestrator', to: 'billing', type: 'billing.request', messages: 4810, rejected: 37 },
  { from: 'orchestrator', to: 'refunds', type: 'refund.request', messages: 640 },
  { from: 'orchestrator', to: 'shipping', type: 'parcel.order', messages: 3300 },
  { from: 'billing', to: 'ledger', type: 'ledger.entry', messages: 4770 },
  { from: 'refunds', to: 'ledger', type: 'ledger.reversal', messages: 610, isUnproved: true },
  { from: 'shipping', to: 'tracking', type: 'parcel.sent', messages: 1290, hasPact: false },
];

const teamOf = (agent) => Object.keys(TEAMS).find((team) => TEAMS[team].includes(agent));
const broker = await organisation(ROUTES, teamOf);
const browser = await chromium.launch({ executablePath: process.argv[2] ?? '/usr/bin/chromium' });
try {
  const page = await browser.newPage({ viewport: { width: 1180, height: 600 } });
  await page.goto(`${broker.url}/ui/`);
  const { y, height } = await page.locator('.drawing').boundingBox();
  await page.screenshot({
    path: join(import.meta.dirname, '../../docs/fleet.png'),
    fullPage: true,
    clip: { x: 0, y: 0, width: 1180, height: y + height + 18 },
  });
} finally {
  await Promise.all([browser.close(), broker.close()]);
}
