// The script that a team would write: decode each request, and check each tool span with Ajv.
import { createReadStream, openSync, readFileSync, readSync } from 'node:fs';
import { createInterface } from 'node:readline';
import Ajv from 'ajv';

const [file] = process.argv.slice(2);
const ajv = new Ajv();
const compile = (name) => ajv.compile(JSON.parse(readFileSync(`schemas/billing/${name}`, 'utf8')));
const checks = {
  'gen_ai.tool.call.arguments': compile('accepts/quote.schema.json'),
  'gen_ai.tool.call.result': compile('sends/quote.result.schema.json'),
};
let violations = 0;

function check({ resourceSpans }) {
  for (const { scopeSpans } of resourceSpans) {
    for (const { attributes } of scopeSpans.flatMap(({ spans }) => spans)) {
      for (const { key, value } of attributes) {
        if (checks[key]?.(JSON.parse(value.stringValue)) === false) violations++;
      }
    }
  }
}

if (file.endsWith('.pb')) {
  const { Request } = await import('./otlp.js');
  const [descriptor, length] = [openSync(file, 'r'), Buffer.alloc(4)];
  while (readSync(descriptor, length) === 4) {
    const bytes = Buffer.allocUnsafe(length.readUInt32BE());
    readSync(descriptor, bytes);
    check(Request.decode(bytes));
  }
} else {
  for await (const line of createInterface(createReadStream(file))) check(JSON.parse(line));
}
console.log(JSON.stringify({ violations }));
