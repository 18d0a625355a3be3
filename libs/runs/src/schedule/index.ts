export { DAY_MS, parseDuration } from './duration';
export { span } from './span';
export { shortestGapMs } from './gap';
export { parseSchedule } from './parse';
export { type Schedule, ScheduleError } from './schedule';
export { nextSlot } from './slots';
export { isTimezone } from './zone';
