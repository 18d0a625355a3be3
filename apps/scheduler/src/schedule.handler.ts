import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { DelayClock } from './delay-clock';
import { Matcher } from './matcher';
import { SlotClock } from './slot-clock';

@Controller()
export class ScheduleHandler {
  constructor(
    private readonly clock: SlotClock,
    private readonly delays: DelayClock,
    private readonly matcher: Matcher,
  ) {}

  /** The new first slot may come before the one that the clock is sleeping towards, and a first trigger may be new. */
  @EventPattern(['runner.saved', 'runner.resumed'])
  lookAgain(): void {
    this.clock.wake();
    this.matcher.wake();
  }

  @EventPattern(['run.deferred', 'run.requeued'])
  lookAtDelays(): void {
    this.delays.wake();
  }
}
