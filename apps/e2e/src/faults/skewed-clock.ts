// Loaded into a prober, and nothing else. Its wall clock is off by the milliseconds in the file that SKEW_FILE names.
import { readFileSync } from 'node:fs';

const realNow = Date.now.bind(Date);
let skewMs = 0;

function readSkew(): void {
  skewMs = Number(readFileSync(process.env.SKEW_FILE as string, 'utf8'));
}

readSkew();
setInterval(readSkew, 100).unref();
Date.now = () => realNow() + skewMs;
