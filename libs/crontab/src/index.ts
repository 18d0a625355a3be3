export { convertCrontab, type Folder } from './convert';
export { thisMachine } from './machine';
export { type Owner, ownerByPath } from './owner';
