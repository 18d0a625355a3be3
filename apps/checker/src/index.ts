import { Module } from '@nestjs/common';
import type { Service } from '#libs/host';
import { Examiner } from './examiner';
import { Presence } from './presence';
import { Rounds } from './rounds';
import { StartWatch } from './start-watch';
import { Verdicts } from './verdicts';

@Module({ providers: [Rounds, Examiner, Verdicts, StartWatch, Presence] })
class CheckerModule {}

export const service: Service = { name: 'checker', module: CheckerModule };
