import { randomHex } from './trace';

let count = 0;

/** 96 bits that start with the time, so that ids made together sit together in an index. */
export function uniqueId(prefix: string): string {
  count = (count + 1) & 0xffff;
  return `${prefix}_${Date.now().toString(16).padStart(11, '0')}${count.toString(16).padStart(4, '0')}${randomHex(5).slice(1)}`;
}
