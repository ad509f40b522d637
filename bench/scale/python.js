// Needs a Python with Pydantic, which TEST_PYTHON names.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../inputs.js';

export default [
  {
    name: 'agent-pact schema',
    size: 20,
    unit: 'fields',
    prepare(size, folder) {
      const fields = `**{f"field_{n}": (int, 0) for n in range(${size})}`;
      writeFiles(folder, {
        'models.py': `import pydantic\nOrder = pydantic.create_model("Order", ${fields})`,
      });
      const flags = '--sender shop --type order --pydantic models:Order --python';
      const written = () =>
        readFileSync(join(folder, 'schemas/shop/sends/order.schema.json'), 'utf8');
      return {
        args: ['schema', ...flags.split(' '), process.env.TEST_PYTHON ?? 'python3'],
        check: () => assert.equal(JSON.parse(written()).required.length, size),
      };
    },
  },
];
