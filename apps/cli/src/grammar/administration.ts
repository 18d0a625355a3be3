import { type Command, Option } from 'commander';
import type { Role } from '#libs/contracts';
import { defineArchives } from './archives';
import { define, defineList, onDemand } from './parts';
import { each, folded, id, nonEmpty, oneOf } from './values';

const ROLES: Role[] = ['read', 'trigger', 'operate', 'admin'];
const replay = onDemand(() => import('../commands/replay'));
const doctor = onDemand(() => import('../commands/doctor'));

export function defineAdministration(program: Command): void {
  const login = onDemand(() => import('../commands/login'));
  define(program, 'login', 'print a link that opens the dashboard, once', 'login').action(login('login'));
  defineChannels(program);
  defineProbers(program);
  defineSecrets(program);
  defineTokens(program);
  defineArchives(program);

  define(program, 'replay', 'rebuild read models and snapshots from the log', 'replay --verify', 'replay runs')
    .argument('[names...]', 'what to rebuild (default: everything)', each(folded))
    .option('--verify', 'compare with the live rows, change nothing, and exit 1 on a difference')
    .addOption(new Option('--stream', 'republish the log into JetStream instead').conflicts('verify'))
    .action(replay('replay'));

  define(program, 'doctor', 'look for mistakes in the set-up, also while Midwatch is down', 'doctor').action(
    doctor('doctor'),
  );
}

function defineChannels(program: Command): void {
  const channels = onDemand(() => import('../commands/channels'));
  const examples = ['channels test "#agents-log"', 'channels test owner_email'];
  const group = define(program, 'channels', 'test a channel, or confirm that mail arrives', ...examples);
  define(group, 'test', 'send a test notice, and exit 1 unless it is accepted', ...examples)
    .argument('<name>', "the channel's name, or owner_email", nonEmpty)
    .action(channels('test'));
  define(group, 'confirm-mail', 'say that the test mail reached the owner', 'channels confirm-mail').action(
    channels('confirmMail'),
  );
}

function defineSecrets(program: Command): void {
  const secrets = onDemand(() => import('../commands/secrets'));
  const example = 'secrets set LEDGER_TOKEN < token.txt';
  const group = define(program, 'secrets', 'list, set or remove secrets', example);
  defineList(group, "list the secrets' names").action(secrets('list'));
  define(group, 'set', 'store a value from stdin, or from a prompt', example)
    .argument('<name>', 'the NAME in ${NAME}')
    .showHelpAfterError('The value comes on stdin. See `midwatch secrets set --help`.')
    .action(secrets('set'));
  define(group, 'remove', 'remove a secret', 'secrets remove LEDGER_TOKEN')
    .argument('<name>', "the secret's name")
    .action(secrets('remove'));
}

function defineTokens(program: Command): void {
  const tokens = onDemand(() => import('../commands/tokens'));
  const example = 'tokens create --role trigger --name ci';
  const group = define(program, 'tokens', 'list, create or revoke API tokens', example);
  defineList(group, 'list tokens').action(tokens('list'));
  define(group, 'create', 'make a token and print it, this once', example)
    .requiredOption('--role <role>', `one of ${ROLES.join(', ')}`, oneOf(ROLES))
    .option('--name <name>', 'what the log calls its holder')
    .action(tokens('create'));
  define(group, 'revoke', 'revoke a token', 'tokens revoke ID')
    .argument('<id>', "the token's id, from `midwatch tokens`", id)
    .action(tokens('revoke'));
}

function defineProbers(program: Command): void {
  const probers = onDemand(() => import('../commands/probers'));
  const example = 'probers add --network cloud';
  const group = define(program, 'probers', 'list, add or revoke probers', example);
  defineList(group, 'list probers').action(probers('list'));
  define(group, 'add', 'make a prober and print its key, this once', example)
    .requiredOption('--network <label>', 'the network that it is on; probers with one label are one vantage', nonEmpty)
    .action(probers('add'));
  define(group, 'revoke', 'refuse its later polls and results', 'probers revoke ID')
    .argument('<id>', "the prober's id, from `midwatch probers`", id)
    .action(probers('revoke'));
}
