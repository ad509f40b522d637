export { guardTools, type ToolsGuardOptions } from '../adapters/ai-sdk/guard-tools.ts';
