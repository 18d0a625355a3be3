import type { ServerResponse } from 'node:http';

const KINDS = {
  invalid: [400, 'invalid_request_error'],
  key: [401, 'authentication_error'],
  budget: [402, 'billing_error'],
  route: [403, 'permission_error'],
  too_large: [413, 'request_too_large'],
  too_many: [429, 'rate_limit_error'],
  internal: [500, 'api_error'],
  unreachable: [502, 'api_error'],
} as const;

/** The meter's own answer, in a shape that both providers' SDKs read. They retry only what may pass. */
export function refuse(response: ServerResponse, kind: keyof typeof KINDS, message: string): void {
  if (response.headersSent) return void response.destroy();
  const [status, type] = KINDS[kind];
  const error = { type, message: `Midwatch: ${message}`, code: `midwatch_${kind}`, param: null };
  response.writeHead(status, {
    'content-type': 'application/json',
    'x-should-retry': String(status === 429 || status >= 500),
    'x-midwatch-refusal': kind,
  });
  response.end(JSON.stringify({ type: 'error', error }));
}
