import {
  Catch,
  Module,
  type DynamicModule,
  type INestApplicationContext,
  type LoggerService,
  type RpcExceptionFilter,
  type Type,
} from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { throwError, type Observable } from 'rxjs';
import type { JetStreamTransport } from '#libs/bus';
import type { Logger } from '#libs/platform';

@Module({})
class HostModule {}

/** Without it, Nest would hand the transport "Internal server error" in place of the cause. */
@Catch()
class PassOn implements RpcExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}

/** A service's module, with the objects that its whole process shares. Each is injected by its class. */
export function rootModule(service: Type, shared: object[]): DynamicModule {
  const providers = shared.map((instance) => ({ provide: instance.constructor, useValue: instance }));
  return { module: HostModule, global: true, imports: [service], providers, exports: providers };
}

/** Nest's own start-up chatter is left out. */
export function nestLogger(logger: Logger): LoggerService {
  return {
    log: () => undefined,
    warn: (message: unknown) => logger.warn(String(message)),
    error: (message: unknown) => logger.error(String(message)),
  };
}

export async function startConsumer(
  root: DynamicModule,
  strategy: JetStreamTransport,
  options: { logger: LoggerService; abortOnError: boolean },
): Promise<INestApplicationContext> {
  const app = await NestFactory.createMicroservice(root, { ...options, strategy });
  await app.useGlobalFilters(new PassOn()).listen();
  return app;
}
