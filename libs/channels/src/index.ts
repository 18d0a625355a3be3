export { hasMailProvider, mailFaults, mailProvider } from './email/send';
export { channelKeys } from './folders';
export * from './send';
export type { Lookup } from './sender';
export { explained, movedTo, post } from './post';
export { refused } from './sender';
export { postWebhook } from './webhook/send';
