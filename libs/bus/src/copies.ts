// How many copies of a stream a cluster keeps. Fewer than were asked for lose nothing, since the log has it all.
import type { StreamConfig, StreamInfo } from 'nats';
import { apiErrorCode, ifThere, type Link } from './broker';

const NO_PEERS = 10005;
const INSUFFICIENT_RESOURCES = 10023;

function lacksNodes(error: unknown): boolean {
  return [NO_PEERS, INSUFFICIENT_RESOURCES].includes(apiErrorCode(error) ?? 0);
}

/** Makes a stream with as many of its copies as the cluster has nodes for now. */
export async function addStream({ manager, replicas }: Link, config: Partial<StreamConfig>): Promise<StreamInfo> {
  for (let copies = replicas; ; copies--) {
    try {
      return await manager.streams.add({ ...config, num_replicas: copies });
    } catch (error) {
      if (copies === 1 || !lacksNodes(error)) throw error;
    }
  }
}

/** Gives a stream the copies that it lacks, if the cluster has the nodes. It takes none away. */
export async function addCopies({ manager: { streams }, replicas }: Link, stream: string): Promise<void> {
  const found = await ifThere(streams.info(stream));
  if (!found || found.config.num_replicas >= replicas) return;
  try {
    await ifThere(streams.update(stream, { num_replicas: replicas }));
  } catch (error) {
    if (!lacksNodes(error)) throw error;
  }
}
