export { parseTime } from '../../finding/parse-time.ts';
