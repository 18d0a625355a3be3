import { jsonOrUndefined, midwatch, type CliOptions, type CliResult } from './cli';
import { Driver } from './driver';

export interface ApiReply<Body = unknown> {
  status: number;
  headers: Headers;
  text: string;
  /** Its text parsed, or undefined if that is not JSON. */
  body: Body;
}

/** The ways in which a user reaches a running installation. */
export interface Access {
  client: Driver;
  cli(...args: string[]): Promise<CliResult>;
  /** `path` is whole, as in `/api/v1/status`. A string body is sent as it is, and any other as JSON. */
  api<Body = unknown>(
    method: string,
    path: string,
    body?: unknown,
    headers?: Record<string, string>,
  ): Promise<ApiReply<Body>>;
}

export function access(url: string, token: string, options: CliOptions): Access {
  return {
    client: new Driver({ url, token }),
    cli: (...args) => midwatch(args, options),
    async api<Body>(method: string, path: string, body?: unknown, extra: Record<string, string> = {}) {
      const headers = new Headers({ authorization: `Bearer ${token}` });
      if (body !== undefined) headers.set('content-type', 'application/json');
      for (const [name, value] of Object.entries(extra)) headers.set(name, value);
      const reply = await fetch(url + path, {
        method,
        headers,
        body: typeof body === 'string' ? body : JSON.stringify(body),
      });
      const text = await reply.text();
      return { status: reply.status, headers: reply.headers, text, body: jsonOrUndefined(text) as Body };
    },
  };
}
