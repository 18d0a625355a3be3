import { STARTER_FILES } from '#libs/manifest';
import { EXIT, Failure } from '../failure';
import { createFiles, describeFiles, nextStep } from '../new-files';
import { printResult } from '../output/streams';
import { type CrontabOptions, initFromCrontab } from './init-crontab';

export async function init(folder: string, options: CrontabOptions & { crontab?: string }): Promise<void> {
  if (options.crontab) return initFromCrontab(options.crontab, folder, options);
  if (options.system || options.user) throw new Failure(EXIT.usage, '--system and --user go with --crontab FILE.');

  const created = createFiles(folder, Object.entries(STARTER_FILES));
  printResult(options, created, [...describeFiles(created), nextStep(folder)].join('\n'));
}
