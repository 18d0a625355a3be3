// The helper process. It loads little, because every command is forked from it. If it crashes, the executor clears up.
import type { Workspace } from '../processes/workspace';
import type { Order } from '../protocol';
import { Supervisor } from './supervisor';

const supervisor = new Supervisor(JSON.parse(process.argv[1] as string) as Workspace);
process.title = 'midwatch-commands';
process.chdir('/');

// A service manager signals every process of the service. The executor decides what becomes of its commands.
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => undefined);
process.on('message', (order: Order) => supervisor.obey(order));
process.on('disconnect', () => supervisor.obey({ type: 'close' }));
