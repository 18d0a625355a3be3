import type { DynamicModule, INestApplicationContext, NestApplicationOptions, Type } from '@nestjs/common';
import type { Server } from 'node:http';
import type { ServiceName } from '#libs/contracts';

/** What a service app exports. */
export interface Service {
  name: ServiceName;
  module: Type;
  /** Its controllers have `@EventPattern` handlers. */
  consumesEvents?: boolean;
  /** For a service with routes of its own. The server that it makes is the process's, and must answer `/health`. */
  createHttpApp?(
    root: DynamicModule,
    options: NestApplicationOptions,
  ): Promise<{ app: INestApplicationContext; server: Server }>;
}
