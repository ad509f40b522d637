import type * as Prometheus from 'prom-client';
import type { Db } from '../store/db.ts';
import { countWaitingDeliveries } from '../store/webhooks.ts';

const MAX_WAITING = 1000;

interface Metrics {
  /** `route` is the pattern that matched, so that no name becomes a label. */
  observe(labels: { method: string; route: string; status: number }, seconds: number): void;
  report(): Promise<Response>;
}

function metricsWith({ Gauge, Histogram, Registry }: typeof Prometheus, db: Db): Metrics {
  const registry = new Registry();
  const registers = [registry];
  const gauge = (name: string, help: string): Prometheus.Gauge =>
    new Gauge({ name: `agent_pact_broker_${name}`, help, registers });
  const requests = new Histogram({
    name: 'agent_pact_broker_request_seconds',
    help: 'Time taken to answer requests.',
    labelNames: ['method', 'route', 'status'],
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10],
    registers,
  });
  const databaseUp = gauge('database_up', 'Whether the database answers.');
  const waiting = gauge('webhook_deliveries_waiting', 'Deliveries in the queue.');
  const memory = gauge('resident_memory_bytes', "This replica's resident memory.");

  return {
    observe: (labels, seconds) => requests.observe(labels, seconds),
    async report() {
      const count = await countWaitingDeliveries(db).catch(() => undefined);
      databaseUp.set(Number(count !== undefined));
      if (count !== undefined) waiting.set(count);
      memory.set(process.memoryUsage.rss());
      const headers = { 'content-type': registry.contentType };
      return new Response(await registry.metrics(), { headers });
    },
  };
}

/** prom-client is slow to load, so the first observations wait until it is needed. */
export function createMetrics(db: Db): Metrics {
  const waiting: Parameters<Metrics['observe']>[] = [];
  let loading: Promise<Metrics> | undefined;

  async function upToDate(): Promise<Metrics> {
    const metrics = await (loading ??= import('prom-client').then((library) =>
      metricsWith(library, db),
    ));
    for (const observation of waiting.splice(0)) metrics.observe(...observation);
    return metrics;
  }

  return {
    observe(...observation) {
      if (waiting.push(observation) === MAX_WAITING) void upToDate();
    },
    report: async () => (await upToDate()).report(),
  };
}
