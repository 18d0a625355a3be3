export { takeBackup, type Taken } from './backup';
export { BadBackup, readHeader, verifyBackup, type Header } from './format';
export { refuseNewer, restoreBackup, type Restored } from './restore';
