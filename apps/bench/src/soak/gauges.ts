// Loaded into each Node process of the installation. On SIGUSR2 it writes what only the process itself can know.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

export interface Gauges {
  liveMb: number;
  timers: number;
}

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc') as () => void;

process.on('SIGUSR2', () => {
  collect();
  const { heapUsed, external } = process.memoryUsage();
  const timers = process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length;
  const gauges: Gauges = { liveMb: (heapUsed + external) / 1e6, timers };
  writeFileSync(join(process.env.SOAK_GAUGES ?? '', String(process.pid)), JSON.stringify(gauges));
});
