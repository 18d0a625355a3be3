import { loadValid, notePassedOver } from '../definition-files';
import type { Options } from '../options';
import { printResult } from '../output/streams';
import { count } from '../output/text';

export async function validate(paths: string[], options: Options): Promise<void> {
  const { runners, monitors, hasSettings, passedOver } = await loadValid(paths, options);
  notePassedOver(passedOver);
  printResult(
    options,
    { valid: true, errors: [], runners, monitors, settings: hasSettings, passed_over: passedOver },
    `Valid: ${count(runners.length, 'runner')}${monitors.length > 0 ? `, ${count(monitors.length, 'monitor')}` : ''}${hasSettings ? ' and the settings' : ''}.`,
  );
}
