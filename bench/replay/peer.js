// What a team would write without agent-pact: readline, JSON.parse and a validator for each type.
// node peer.js NAME FILE SCHEMAS, where SCHEMAS is a JSON object of schemas by type.
import { createReadStream, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [name, file, schemaFile] = process.argv.slice(2);
const schemas = Object.entries(JSON.parse(readFileSync(schemaFile, 'utf8')));

function byType(compile) {
  const validators = new Map(schemas.map(([type, schema]) => [type, compile(schema)]));
  return (line) => {
    const { type, body } = JSON.parse(line);
    return validators.get(type)(body);
  };
}

const peers = {
  async zod() {
    const { z } = await import('zod');
    return byType((schema) => {
      const compiled = z.compile(z.fromJSONSchema(schema));
      return (body) => compiled.safeParse(body).success;
    });
  },
  async ajv() {
    const [{ Ajv2020 }, formats] = await Promise.all([
      import('ajv/dist/2020.js'),
      import('ajv-formats'),
    ]);
    const ajv = formats.default(new Ajv2020({ strict: false }));
    return byType((schema) => ajv.compile(schema));
  },
  async ata() {
    const { Validator } = await import('ata-validator');
    return byType((schema) => {
      const validator = new Validator(schema);
      return (body) => validator.isValidObject(body);
    });
  },
  // Its own parser, which can only be given one schema for the whole line.
  async 'ata-text'() {
    const { Validator } = await import('ata-validator');
    const [[, { $schema, $defs, ...body }]] = schemas;
    const validator = new Validator({ $schema, $defs, type: 'object', properties: { body } });
    return (line) => validator.isValidJSON(line);
  },
};

const isValid = await peers[name]();
const { user, system } = process.cpuUsage();
const counts = { messages: 0, violations: 0, startMs: (user + system) / 1000 };
createInterface({ input: createReadStream(file), crlfDelay: Infinity })
  .on('line', (line) => {
    counts.messages++;
    if (!isValid(line)) counts.violations++;
  })
  .on('close', () => console.log(JSON.stringify(counts)));
