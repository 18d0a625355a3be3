import { Module } from '@nestjs/common';
import { Commands } from '#libs/commands';
import type { Service } from '#libs/host';
import { Attempts } from './attempts';
import { CommandAttempts } from './command-attempts';
import { BUILTIN_PROVIDERS } from './builtins';
import { Executor } from './executor';
import { FlagWatch } from './flag-watch';
import { LeasedAttempts } from './leased-attempts';
import { METER_PROVIDERS } from './meter';
import { Offers } from './offers';
import { OUTPUT_PROVIDERS } from './outputs';
import { SKILL_PROVIDERS } from './skills';
import { LeaseKeeper } from './lease-keeper';
import { Lookout } from './lookout';

@Module({
  providers: [
    Executor,
    Offers,
    Attempts,
    CommandAttempts,
    LeaseKeeper,
    LeasedAttempts,
    FlagWatch,
    Lookout,
    ...BUILTIN_PROVIDERS,
    ...METER_PROVIDERS,
    ...OUTPUT_PROVIDERS,
    ...SKILL_PROVIDERS,
    { provide: Commands, useFactory: () => new Commands() },
  ],
})
class ExecutorModule {}

export const service: Service = { name: 'executor', module: ExecutorModule };
