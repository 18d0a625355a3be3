export { Child, tethered } from './child';
export { ClaimedFolder } from './claimed-folder';
export { withDatabaseAlone } from './database-alone';
export { databaseUrl, feedUser, natsUrl, readStored } from './installation';
export { prepareNats } from './nats';
export { isFree, onFreePort } from './ports';
export { preparePostgres } from './postgres';
export { isRunning, recordedPids } from './processes';
export { fetchWithApt } from './package-clients';
