import { createHmac } from 'node:crypto';
import { LOCAL_PROBER } from '#libs/contracts';

/** It derives from the installation's secret, so it is stored nowhere. */
export function proberKey(secret: string, id: string): string {
  return `mwp_${createHmac('sha256', secret).update(`prober key ${id}`).digest('hex')}`;
}

export function localProberKey(secret: string): string {
  return proberKey(secret, LOCAL_PROBER);
}
