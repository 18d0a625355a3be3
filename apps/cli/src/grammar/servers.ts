import type { Command } from 'commander';
import { SERVICES } from '#libs/contracts';
import { define, onDemand } from './parts';
import { each, name, nonEmpty, oneOf, wholeNumber } from './values';

const port = wholeNumber(0, 65_535);
const servers = onDemand(() => import('../commands/servers'));

export function defineServers(program: Command): void {
  define(program, 'up', 'start everything on this machine, until Ctrl-C', 'up .', 'up runbooks/ --port 8080')
    .argument('[paths...]', 'files or folders to apply', each(nonEmpty))
    .option('--host <host>', 'the address to listen on', nonEmpty)
    .option('--port <n>', 'the port of the API; 0 takes a free one', port)
    .option('--pool <pool>', 'a pool to serve besides `default`; may be repeated', each(name))
    .option('--login', 'print a link to the dashboard, as the first start does')
    .action(servers('up'));

  define(program, 'serve', 'run services against DATABASE_URL and NATS_URL', 'serve all', 'serve executor --pool gpu')
    .argument('<services...>', `all, or some of ${SERVICES.join(', ')}`, each(oneOf([...SERVICES, 'all'])))
    .option('--host <host>', 'the address to listen on', nonEmpty)
    .option('--port <n>', 'the port of the API, /health and /metrics; 0 takes a free one', port)
    .option('--pool <pool>', 'a pool for the executor and the checker to serve; may be repeated', each(name))
    .action(servers('serve'));

  define(program, 'prober', 'run a prober, with the environment that `probers add` printed', 'prober').action(
    servers('prober'),
  );
}
