import { Module } from '@nestjs/common';
import type { Service } from '#libs/host';
import { Attempts } from './attempts';
import { CommandAttempts } from './command-attempts';
import { Executor } from './executor';
import { LeaseKeeper } from './lease-keeper';

@Module({ providers: [Executor, Attempts, CommandAttempts, LeaseKeeper] })
class ExecutorModule {}

export const service: Service = { name: 'executor', module: ExecutorModule };
