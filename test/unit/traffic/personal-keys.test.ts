import { expect, test } from 'vitest';
import { withoutPersonalKeys } from '../../../src/traffic/masking/personal-keys.ts';

test.each([
  'ana@example.com',
  '+4915112345678',
  '00b349c9-8706-4fb2-b47f-9ce301b8829f',
  'sk-proj-abcdefghijklmnopqrst',
])('%s is not shown', (key) => expect(withoutPersonalKeys(`/a/${key}/b`)).toBe('/a/*/b'));

test.each(['', '/', '/@type/sha256', '/password', '/lines/*/dry_run', '/value@odata'])(
  '%j stays',
  (pointer) => expect(withoutPersonalKeys(pointer)).toBe(pointer),
);
