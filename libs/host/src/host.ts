import 'reflect-metadata';
import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Broker, JetStreamTransport } from '#libs/bus';
import { messageOf } from '#libs/contracts';
import { Database, EventLog, LogTail } from '#libs/event-log';
import { endRedelivery, setMessageAside } from '#libs/dead-letters';
import { Loops, createLogger, startTracing, stopTracing, wholeNumberVariable } from '#libs/platform';
import { SecretStore } from '#libs/secrets';
import { HealthCheck } from './health';
import { healthServer } from './health-server';
import { DEFAULT_PING_PORT, DEFAULT_PORT, Installation, type ServeOptions } from './installation';
import { Metrics } from './metrics';
import { Mounts } from './mounts';
import { nestLogger, rootModule, startConsumer } from './nest';
import type { Service } from './service';
import { STREAM_KINDS } from './stream-kinds';

export interface Host {
  installation: Installation;
  database: Database;
  stop(): Promise<void>;
}

/** Runs some services in this process. It starts whether or not the servers are there. */
export async function startHost(services: Service[], options: ServeOptions): Promise<Host> {
  const logger = await createLogger();
  const names = services.map(({ name }) => name);
  const installation = new Installation(names, options.pool?.length ? options.pool : ['default'], logger);
  await startTracing(names, logger);
  const database = new Database(installation.databaseUrl);
  const broker = new Broker(installation.natsUrl);
  const log = new EventLog(database, STREAM_KINDS, installation.leaseMs);
  const tail = new LogTail(database);
  const loops = new Loops(logger);
  const health = new HealthCheck(installation, database, broker, loops);
  const metrics = new Metrics(database, log);
  const secrets = new SecretStore(database, installation.secret);
  const shared = [installation, database, broker, log, tail, loops, health, metrics, secrets];
  const nestOptions = { logger: nestLogger(logger), abortOnError: false };

  // The port comes first: nothing starts work in a process that is about to fail, and links know their base.
  const mounts = new Mounts(services);
  const routed = services.find((service) => service.createHttpApp !== undefined);
  const http = await routed?.createHttpApp?.(rootModule(routed.module, shared), nestOptions, mounts.divert);
  const server = http?.server ?? healthServer(health, metrics, mounts.divert);
  const defaultPort = http ? DEFAULT_PORT : names.includes('ingest') ? DEFAULT_PING_PORT : 0;
  const port = options.port ?? wholeNumberVariable('MIDWATCH_PORT', defaultPort, 0, 65_535);
  installation.url = await listen(server, options.host ?? process.env.MIDWATCH_HOST ?? '127.0.0.1', port);

  const apps: INestApplicationContext[] = [];
  for (const { name: service, module, consumesEvents, mounts: own = [] } of services.filter(
    (other) => other !== routed,
  )) {
    const root = rootModule(module, shared);
    let app: INestApplicationContext;
    if (consumesEvents) {
      const transport = new JetStreamTransport({
        service,
        database,
        tail,
        broker,
        loops,
        deadLetter: (event, reason) => log.execute(setMessageAside, { service, event, reason }),
        redelivered: (outcome) => log.execute(endRedelivery, outcome),
      });
      app = await startConsumer(root, transport, nestOptions);
    } else {
      app = await NestFactory.createApplicationContext(root, nestOptions);
    }
    apps.push(app);
    for (const { prefix, handler } of own) mounts.open(prefix, app.get(handler));
  }
  logger.info(`${names.join(', ')} started at ${installation.url}`);

  async function stop(): Promise<void> {
    const closed = Promise.all(apps.map((app) => app.close()));
    // A consumer may be waiting on the log.
    setImmediate(tail.hint);
    await closed;
    tail.close();
    await loops.stop();
    server.close().closeAllConnections();
    await http?.app.close();
    await Promise.all([broker.close(), database.close(), stopTracing()]);
  }
  return { installation, database, stop };
}

async function listen(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    throw new Error(`Cannot listen on port ${port}: ${messageOf(cause)}. Choose another with --port.`, { cause });
  }
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host.includes(':') ? `[${host}]` : host;
  return `http://${reachable}:${(server.address() as AddressInfo).port}`;
}
