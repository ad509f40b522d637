// Node 20 does not run TypeScript, so the demo is compiled first.
export default {
  input: 'examples/fleet/demo.ts',
  platform: 'node',
  external: [/^agent-pact/, 'zod'],
  output: { file: '.agent-pact/demo.js' },
};
