import { loadConfig } from '../../../config/load-config.ts';
import type { RecordingOptions } from '../../../authoring/evidence/calls/recordings.ts';
import { evidence } from '../../../authoring/evidence/evidence.ts';
import type { EvidenceOptions } from '../../../authoring/evidence/gather.ts';
import { InputError } from '../../../support/input-error.ts';
import { readPacts } from '../../../contracts/pact/read-pacts.ts';
import { routesOfPacts } from '../../../checks/record/http/routes.ts';
import { type StreamSourceFlags, trafficOf } from '../../nats-options.ts';
import type { ReportFlags } from '../../options.ts';
import { finishCheck } from '../../reports/finish-check.ts';
import { render, toCheckReport } from './render.ts';

type SameNamed = 'baseUrl' | 'timeout' | 'to' | 'only' | 'warn' | 'out' | 'check' | 'probes';

interface EvidenceFlags extends ReportFlags, StreamSourceFlags, Pick<EvidenceOptions, SameNamed> {
  probe?: string[];
  auth?: string[];
  allowMethod?: string[];
  pacts?: string;
  config?: string;
}

/** Routes get their types as they do in `record http`: from pacts, and from the configuration. */
async function recordingOptions(flags: EvidenceFlags): Promise<RecordingOptions> {
  const config = await loadConfig(flags);
  const pacts = readPacts(config.pacts, { optional: !flags.pacts });
  const routes = {
    ...Object.fromEntries(routesOfPacts(pacts, flags.to)),
    ...config.record?.routes,
  };
  return { to: flags.to, routes, mapping: config.replay?.mapping };
}

function authVariables(pairs: string[] = []): Record<string, string> {
  const entries = pairs.map((pair): [string, string] => {
    const [, scheme, variable] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (scheme && variable) return [scheme, variable];
    throw new InputError("--auth takes a scheme and a variable's name, like bearerAuth=API_TOKEN.");
  });
  return Object.fromEntries(entries);
}

export async function run(document: string, paths: string[], flags: EvidenceFlags): Promise<void> {
  const { probes, baseUrl, only, warn, out, check } = flags;
  const recordings = await trafficOf(paths, flags);
  const report = await evidence(document, {
    ...(recordings && { recordings, ...(await recordingOptions(flags)) }),
    probes,
    moreProbes: flags.probe,
    baseUrl,
    auth: authVariables(flags.auth),
    allowMethods: flags.allowMethod,
    timeout: flags.timeout && flags.timeout * 1000,
    only,
    warn,
    out,
    check,
  });
  // The reference can be many megabytes, and has a file of its own.
  const json = { ...report, reference: undefined };
  finishCheck(flags, toCheckReport(document, report), json, () => render(document, report));
}
