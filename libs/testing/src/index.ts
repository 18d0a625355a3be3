export { midwatch, type CliOptions, type CliResult } from './cli';
export { eventually } from './eventually';
export type { ApiReply, Access } from './access';
export { startReceiver, type Answer, type Delivery, type Receiver } from './receiver';
export { Scenario, definitionOf } from './scenario';
export { startServe, TEST_SECRET, TEST_TOKEN, type ServeOptions, type TestServe } from './serve';
export { startNats, startPostgres, type TestNats, type TestPostgres } from './servers';
export { tempFolder } from './temp-folder';
export { startUp, type TestUp, type UpOptions } from './up';
