import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { SlotClock } from './slot-clock';

@Controller()
export class ScheduleHandler {
  constructor(private readonly clock: SlotClock) {}

  /** The new first slot may come before the one that the clock is sleeping towards. */
  @EventPattern(['runner.saved', 'runner.resumed'])
  lookAgain(): void {
    this.clock.wake();
  }
}
