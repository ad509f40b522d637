import { expect, test } from 'vitest';
import { createRedactor } from '../../../src/traffic/masking/redact.ts';

const redact = createRedactor({ maskKey: 'a key for these tests' });
const X = 'sunshine';

test.each([
  { args: ['mysql', '-u', 'root', `-p${X}`] },
  { command: 'mysql', args: ['-uroot', `-p${X}`] },
  { ParameterKey: 'DBPassword', ParameterValue: X },
  { field: 'password', old: X, new: X },
  { op: 'replace', path: '/password', value: X },
  { setting: 'smtp_password', value: X },
  { keys: ['user', 'password'], values: ['bob', X] },
  { user_pw: X, creds: `bob:${X}` },
  { selector: '#password', text: X },
  { question: 'What is your password?', answer: X },
  { name: 'DB_PASSWORD', content: X },
  { columns: ['user', 'password'], rows: [['bob', X]] },
  {
    values: [
      ['user', 'password', 'role'],
      ['bob', X, 'admin'],
    ],
  },
  { rawHeaders: ['Host', 'shop', 'X-Api-Key', X] },
  { pw: X, password_admin: X, 'Password:': X },
  `<input name="password" class="wide" value="${X}">`,
  `<meta name="api-key" content="${X}">`,
  `I changed my password to ${X} yesterday`,
  `Log in with username bob and password ${X}`,
  `Password:\n${X}`,
  `pw: ${X}`,
  `secrets["stripe"] = "${X}"`,
  `Password = new SecureString("${X}")`,
  `mysqli_connect("localhost", "root", "${X}", "shop")`,
  `SET password = crypt('${X}', gen_salt('bf'))`,
  `${X} [at] example [dot] com`,
])('masks the secret in %j', (body) => {
  expect(JSON.stringify(redact(body).body)).not.toContain(X);
});

test('masks a number that its parent names', () => {
  expect(redact({ phone: { number: '4155552671' } }).masked).toEqual(['/phone/number']);
});

test.each([
  { type: 'token', text: 'Hello' },
  { type: 'token', value: 'Hello' },
  { name: 'reset_password', content: 'A link has been sent.' },
  { question: 'How do I reset my password?', answer: 'Open the settings.' },
  { args: ['docker', 'run', '-p', '8080:80', 'nginx'] },
  { scopes: ['user', 'token', 'repo', 'gist'] },
  'I tried the password manager',
  { field: 'password', text: 'Too short' },
  'Change your password to continue',
])('leaves %j alone', (body) => {
  expect(redact(body).body).toEqual(body);
});
