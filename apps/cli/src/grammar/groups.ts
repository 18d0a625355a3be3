import type { Command } from 'commander';
import { defineAdministration } from './administration';
import { defineDefinitions } from './definitions';
import { defineRecords } from './records';
import { defineRuns } from './runs';
import { defineServers } from './servers';

export function defineGroups(program: Command): void {
  defineServers(program.commandsGroup('Start Midwatch:'));
  defineDefinitions(program.commandsGroup('Define runners:'));
  defineRuns(program.commandsGroup('Run them:'));
  defineRecords(program.commandsGroup('See what happened:'));
  defineAdministration(program.commandsGroup('Administer:'));
  program.helpCommand('help [command]', "print a command's help");
}
