export type * from './attempt';
export { Commands } from './commands';
export { readEnvFile } from './env-file';
export { gitCommit } from './git-commit';
export { urlPasswords } from './launch';
export { maskerOf } from './output/masker';
export { Masker, matchersFor } from './output/masker';
