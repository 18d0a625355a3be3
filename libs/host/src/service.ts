import type { DynamicModule, INestApplicationContext, NestApplicationOptions, Type } from '@nestjs/common';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { ServiceName } from '#libs/contracts';

/** Answers requests with no framework in between. It never rejects. */
export interface RequestHandler {
  handle(request: IncomingMessage, response: ServerResponse): Promise<void>;
}

/** Takes a request that is another service's, and says whether it did. */
export type Divert = (request: IncomingMessage, response: ServerResponse) => boolean;

/** What a service app exports. */
export interface Service {
  name: ServiceName;
  module: Type;
  /** Its controllers have `@EventPattern` handlers. */
  consumesEvents?: boolean;
  /** Each of these providers gets every request under a path, on whichever port its process has. */
  mounts?: { prefix: string; handler: Type<RequestHandler> }[];
  /** For the gateway. The server that it makes is the process's: it asks `divert` first, and must answer `/health`. */
  createHttpApp?(
    root: DynamicModule,
    options: NestApplicationOptions,
    divert: Divert,
  ): Promise<{ app: INestApplicationContext; server: Server }>;
}
