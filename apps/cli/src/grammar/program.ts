import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { inert } from '../output/text';
import { defineAdministration } from './administration';
import { defineDefinitions } from './definitions';
import { withAdvice } from './guesses';
import { defineOperations } from './operations';
import { defineRecords } from './records';
import { defineRuns } from './runs';
import { defineServers } from './servers';
import { nonEmpty } from './values';
import { defineWork } from './work';

const EPILOGUE = `
Environment:
  MIDWATCH_DATA    the data folder, when --data is not given
  MIDWATCH_URL     a remote installation, when --data is not given
  MIDWATCH_TOKEN   its token; alone, a token in place of the local owner's
  NO_COLOR         turns colour off

Exit codes:
  0 done, 1 failed, 64 wrong usage, 65 invalid file or schedule,
    69 Midwatch unreachable
  check: 2 not alive, 3 model unreachable, 4 state store unreachable,
    5 no work produced, 6 tool unreachable; 1 for a monitor that does not pass
  run --wait: 10 kill switch, 11 credential, 12 input fails its schema,
    13 input stale, 14 budget spent, 15 frozen, 16 dependency not ready

To begin:
  midwatch init && midwatch up .`;

export function createProgram(): Command {
  const program = new Command('midwatch')
    .description('Runs unattended agents and jobs, and wakes a person only when it must.')
    .option('--data <dir>', "a local installation's data folder", nonEmpty)
    .option('--json', 'print one JSON value on stdout, and all else on stderr')
    .version(version(), '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(inert(withAdvice(text))) })
    .showHelpAfterError('See `midwatch --help`.')
    .addHelpText('after', EPILOGUE)
    .exitOverride();

  defineServers(program.commandsGroup('Start Midwatch:'));
  defineDefinitions(program.commandsGroup('Define runners:'));
  defineRuns(program.commandsGroup('Run them:'));
  defineRecords(program.commandsGroup('See what happened:'));
  defineWork(program);
  defineAdministration(program.commandsGroup('Administer:'));
  defineOperations(program);
  return program.helpCommand('help [command]', "print a command's help");
}

function version(): string {
  // This file runs from dist/apps/cli/src/grammar.
  const text = readFileSync(join(__dirname, '../../../../../package.json'), 'utf8');
  return (JSON.parse(text) as { version: string }).version;
}
