export type * from './attempt';
export { Commands } from './commands';
export { entrypointFault } from './entrypoint-fault';
export { readEnvFile } from './env-file';
export { gitCommit } from './git-commit';
export { urlPasswords } from './launch';
export { Masker, maskerOf, matchersFor } from './output/masker';
