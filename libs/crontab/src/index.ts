export { type Conversion, convertCrontab, type Folder, type LeftOut, type Runbook } from './convert';
export { type Machine, thisMachine } from './machine';
export { type Owner, ownerByPath } from './owner';
