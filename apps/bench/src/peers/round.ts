import { bareSpawn } from './bare-spawn';
import { dbos, dbosEmpty } from './dbos';
import { graphile, graphileBatched, graphileLatency, graphileQueues } from './graphile';
import { pgBoss } from './pg-boss';

const PEERS = { bareSpawn, dbos, dbosEmpty, graphile, graphileBatched, graphileLatency, graphileQueues, pgBoss };
export type PeerName = keyof typeof PEERS;

const [name, count] = process.argv.slice(2);
void PEERS[name as PeerName](Number(count), process.env.PEER_DATABASE_URL ?? '').then((figure) =>
  process.send?.(figure, undefined, undefined, () => process.exit()),
);
