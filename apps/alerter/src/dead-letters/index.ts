import { Module } from '@nestjs/common';
import { Drainer } from './drainer';

@Module({ providers: [Drainer] })
export class DeadLetterModule {}
