import type { StreamKind } from '#libs/contracts';

export const SKILL_STREAMS: StreamKind<unknown>[] = [];
export * from './pin';
