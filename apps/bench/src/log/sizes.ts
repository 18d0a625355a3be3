import { parseArgs } from 'node:util';

const { values } = parseArgs({ options: { history: { type: 'string', default: '100000' } }, strict: false });

/** The usual history, in runs. `--history N` changes it. */
export const USUAL_RUNS = Number(values.history);
if (!Number.isInteger(USUAL_RUNS) || USUAL_RUNS < 100) throw new Error('--history takes a number of runs, from 100.');
