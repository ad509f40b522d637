import { loadConfig } from '../../../config/load-config.ts';
import { writePublished } from '../../../contracts/pact/published-files.ts';
import { acceptedBy, sentBy } from '../../../contracts/pydantic/export-pydantic.ts';
import { loadCoreSchema } from '../../../contracts/pydantic/python.ts';
import type { DumpOption } from '../../../contracts/pydantic/sent.ts';
import { nameAt } from '../../../support/shape.ts';
import { printable } from '../../../support/text.ts';
import { finish, type JsonFlag } from '../../output.ts';

interface SchemaFlags extends JsonFlag {
  pydantic: string;
  python?: string;
  sender?: string;
  receiver?: string;
  type: string;
  dump?: DumpOption[];
  schemas?: string;
  config?: string;
}

export async function run(flags: SchemaFlags): Promise<void> {
  const { schemas } = await loadConfig(flags);
  const agent = nameAt(flags.sender ?? flags.receiver, '--sender or --receiver');
  const type = nameAt(flags.type, '--type');
  const core = await loadCoreSchema(flags.pydantic, flags.python);
  const side =
    flags.sender === undefined
      ? { direction: 'accepts' as const, ...acceptedBy(core) }
      : { direction: 'sends' as const, ...sentBy(core, flags.dump) };
  const [file] = writePublished(schemas, [{ agent, type, ...side }]);
  finish('holds', flags, { ok: true, file }, () => printable(`Written to ${file}.`));
}
