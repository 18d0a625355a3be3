import { readFileSync } from 'node:fs';

export function version(): string {
  return (JSON.parse(readFileSync(require.resolve('#package'), 'utf8')) as { version: string }).version;
}
