import { createServer, type Server } from 'node:http';
import { Counter, Gauge, Registry } from 'prom-client';
import { toReport } from './report/report.ts';
import { TallyBuilder, type Tally } from './tally/tally.ts';

const ROUTE = ['from', 'to', 'type'];

/** What one worker has checked, for Prometheus. A tally's size is bounded, and so are the series. */
export class ReplayMetrics {
  backlog = 0;
  readonly #builder = new TallyBuilder();

  /** Takes `tally` over. */
  add(tally: Tally): void {
    this.#builder.add(tally);
  }

  createServer(): Server {
    return createServer((request, response) => {
      if (request.url?.split('?')[0] !== '/metrics') return void response.writeHead(404).end();
      const registry = this.#snapshot();
      response.setHeader('content-type', registry.contentType);
      void registry.metrics().then((text) => response.end(text));
    });
  }

  #snapshot(): Registry {
    const registers = [new Registry()] as [Registry];
    const counter = (name: string, help: string, labelNames: string[] = []): Counter =>
      new Counter({ name: `agent_pact_replay_${name}_total`, help, labelNames, registers });
    const report = toReport(this.#builder.toTally());

    const messages = counter('messages', 'Messages that were read.', ROUTE);
    const violations = counter('violations', 'Messages with an error finding.', ROUTE);
    const unmatched = counter('unmatched', 'Messages on routes that have no contract.', ROUTE);
    for (const { from, to, type, isChecked, ...route } of report.routes) {
      messages.inc({ from, to, type }, route.messages);
      if (isChecked) violations.inc({ from, to, type }, route.violations);
      else unmatched.inc({ from, to, type }, route.messages);
    }
    const labels = [...ROUTE, 'code', 'path', 'severity'];
    const findings = counter('findings', 'Messages with this finding.', labels);
    for (const { from, to, type, code, path, severity, count } of report.groups) {
      findings.inc({ from, to, type, code, path, severity }, count);
    }
    counter('unreadable', 'Lines that are no message.').inc(report.unreadable);
    const lost = counter('lost', 'Messages that a recorder has lost.', ROUTE);
    for (const { from, to, type, count } of report.gaps) lost.inc({ from, to, type }, count);
    const help = "The stream's messages that no worker has begun.";
    new Gauge({ name: 'agent_pact_replay_backlog', help, registers }).set(this.backlog);
    return registers[0];
  }
}
