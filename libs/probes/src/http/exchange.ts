import { request, type IncomingMessage } from 'node:http';
import type { Readable, Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { PROBE_LIMITS } from '#libs/contracts';
import { connectTo, reasonOf, withoutBrackets } from '../connect';
import { handshake } from '../handshake';
import type { Trial } from '../trial';

export interface Hop {
  url: URL;
  method: string;
  /** Names in lower case. */
  headers: Record<string, string>;
  body: string | undefined;
}

export interface Body {
  text: string;
  /** False when it went on past the limit. */
  whole: boolean;
}

const DECOMPRESSORS = new Map<string | undefined, () => Transform>([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);
const utf8 = new TextDecoder();

/** Sends one request on a connection of its own, and resolves at the response's headers. */
export async function exchange(trial: Trial, { url, method, headers, body }: Hop): Promise<IncomingMessage> {
  const secure = url.protocol === 'https:';
  const host = withoutBrackets(url.hostname);
  const plain = await connectTo(trial, host, Number(url.port || (secure ? 443 : 80)));
  const socket = secure ? await handshake(trial, plain, host) : plain;

  const sent: Record<string, string> = { host: url.host, 'user-agent': 'Midwatch', accept: '*/*', ...headers };
  if (body !== undefined) sent['content-length'] = String(Buffer.byteLength(body));
  trial.begin('waiting for the response');
  return new Promise((resolve, reject) => {
    request({ createConnection: () => socket, method, path: url.pathname + url.search, headers: sent, setHost: false })
      .on('error', (error) => reject(new Error(`no valid response: ${reasonOf(error)}`)))
      .on('response', arrived)
      .on('upgrade', arrived)
      .end(body);

    function arrived(response: IncomingMessage): void {
      trial.record('first_byte_ms');
      resolve(response);
    }
  });
}

/** Reads up to the limit, as sent and as decompressed. A body that nothing will look at is only counted. */
export function readBody(trial: Trial, response: IncomingMessage, keep: boolean): Promise<Body> {
  trial.begin('reading the body');
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    const finish = (whole: boolean): void =>
      resolve({ text: keep ? utf8.decode(Buffer.concat(chunks).subarray(0, PROBE_LIMITS.bodyBytes)) : '', whole });
    const bound = (stream: Readable): Readable => {
      let bytes = 0;
      return stream
        .on('error', (error) => reject(new Error(`could not read the body: ${reasonOf(error)}`)))
        .on('data', (chunk: Buffer) => {
          bytes += chunk.length;
          if (bytes <= PROBE_LIMITS.bodyBytes || stream.destroyed) return;
          finish(false);
          stream.destroy();
        });
    };

    const decompressor = keep ? DECOMPRESSORS.get(response.headers['content-encoding']?.toLowerCase())?.() : undefined;
    if (decompressor) {
      trial.atEnd(() => decompressor.destroy());
      bound(response).pipe(decompressor);
    }
    const source = decompressor ?? response;
    if (keep) source.on('data', (chunk: Buffer) => chunks.push(chunk));
    bound(source).on('end', () => finish(true));
  });
}
