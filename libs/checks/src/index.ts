export { captureCommand } from './capture';
export { count, type Counting } from './count';
export { readFlag, type Flag } from './flag';
export { checkReadiness } from './readiness';
export { surroundingsOf, type Surroundings } from './surroundings';
export * from './evidence';
export * from './checkers';
export { sendHeartbeat } from './heartbeat';
export * from './watchers';
