export { Client } from './client';
export { ApiError, Unreachable } from './errors';
export type { Access } from './transport';
