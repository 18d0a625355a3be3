import { Module } from '@nestjs/common';
import { Commands } from '#libs/commands';
import type { Service } from '#libs/host';
import { Attempts } from './attempts';
import { CommandAttempts } from './command-attempts';
import { Executor } from './executor';
import { LeaseKeeper } from './lease-keeper';
import { Lookout } from './lookout';

@Module({
  providers: [
    Executor,
    Attempts,
    CommandAttempts,
    LeaseKeeper,
    Lookout,
    { provide: Commands, useFactory: () => new Commands() },
  ],
})
class ExecutorModule {}

export const service: Service = { name: 'executor', module: ExecutorModule };
