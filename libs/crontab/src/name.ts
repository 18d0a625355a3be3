import { basename } from 'node:path';

/** Leaves room for a number. */
const NAME_CHARS = 50;
/** A step that only prepares or guards the work. */
const PRELUDE = /^(\[\[?|\.|cd|command|export|if|set|sleep|source|test|umask|ulimit)$/;
/** A program whose argument says more than its own name. */
const LAUNCHER =
  /^(\{|then|(ba|da|z)?sh|bundle|chronic|env|exec|flock|ionice|nice|node|nohup|npm|perl|php[\d.]*|python[\d.]*|ruby|run|run-parts|sudo|time|timeout)$/;
/** An option, an assignment, an amount or a lock file. */
const DETAIL = /^-|=|^\d+[smhd]?$|\.lock$|\/lock\//;

/** A runner's name, from the program that does a command's work. */
export function nameFor(command: string): string {
  for (const step of command.split(/&&|[|;]/)) {
    const words = step.replace(/\d?[<>].*/s, '').match(/[^\s"'()]+/g) ?? [];
    const program = words.find((word) => !DETAIL.test(word) && !LAUNCHER.test(basename(word)));
    if (program === undefined || PRELUDE.test(basename(program))) continue;
    const stem = basename(program).replace(/\.(sh|bash|py|php|pl|rb|[cm]?js)$/, '');
    const name = (stem.toLowerCase().match(/[a-z0-9]+/g) ?? []).join('-').slice(0, NAME_CHARS);
    // midwatch.yaml is the settings' file.
    if (name) return name === 'midwatch' ? 'midwatch-job' : name;
  }
  return 'job';
}
